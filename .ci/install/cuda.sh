# shellcheck shell=bash
# Sourced by .ci/run. Provides NVIDIA's tools and headers, which need no GPU, and exports CUDA_HOME.
# Tests find them by that variable. PATH is left alone, so the system's C compiler stays first.

cuda_is_complete() {
	local file
	for file in bin/{nvcc,ptxas,nvdisasm} nvvm/libdevice/libdevice.10.bc nvvm/lib64/libnvvm.so.4; do
		[ -e "$1/$file" ] || return 1
	done
	for file in include/{cuda.h,cudaProfiler.h} lib/libnvrtc.so.13; do
		compgen -G "$1/targets/*/$file" >/dev/null || return 1
	done
}

if ! cuda_is_complete "${CUDA_HOME:-/nonexistent}"; then
	CUDA_HOME="${XDG_CACHE_HOME:-$HOME/.cache}/gpurepl-ci/cuda-13.0"
	if ! cuda_is_complete "$CUDA_HOME"; then
		if command -v micromamba >/dev/null; then
			micromamba create --yes --quiet --prefix "$CUDA_HOME" --override-channels --channel conda-forge \
				cuda-nvcc=13.0 cuda-nvrtc=13.0 cuda-nvdisasm=13.0 cuda-cudart-dev=13.0 cuda-profiler-api=13.0
		else
			echo "micromamba is not installed: the tests that need NVIDIA's tools will be skipped" >&2
		fi
	fi
fi
export CUDA_HOME

# What is installed must work: a test that cannot use it fails instead of skipping.
if command -v micromamba >/dev/null || cuda_is_complete "$CUDA_HOME"; then
	export GPUREPL_REQUIRE_CUDA=1
fi
if [ -e /dev/nvidiactl ]; then
	export GPUREPL_REQUIRE_GPU=1
fi
