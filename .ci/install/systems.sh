# shellcheck shell=bash
# Sourced by .ci/run. Provides Wine and qemu, which run the builds for Windows and for arm64.

systems_packages="wine wine64 gcc-mingw-w64-x86-64-win32 qemu-user libc6-arm64-cross"
# shellcheck disable=SC2086
if ! dpkg -s $systems_packages >/dev/null 2>&1; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $systems_packages
fi
unset systems_packages

export WINEPREFIX="${XDG_CACHE_HOME:-$HOME/.cache}/gpurepl-ci/wine" WINEDEBUG=-all

# Go's runtime needs ProcessPrng, which Wine 8 lacks.
wine_prng="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
if [ ! -e "$wine_prng" ]; then
	mkdir -p "$WINEPREFIX"
	WINEDLLOVERRIDES="mscoree,mshtml=" wineboot --init
	wineserver --wait
	[ -e "$wine_prng" ] || x86_64-w64-mingw32-gcc -shared -x c -o "$wine_prng" - -ladvapi32 <<-'C'
		unsigned char SystemFunction036(void *data, unsigned long size);
		__declspec(dllexport) int ProcessPrng(void *data, unsigned long long size) { return SystemFunction036(data, size); }
	C
fi
unset wine_prng

# The tests in tests/systems run only with this set.
export GPUREPL_OTHER_SYSTEMS=1
