// Package systems holds the tests of the builds for Windows, under Wine, and for arm64, under qemu.
// They run only with GPUREPL_OTHER_SYSTEMS set, as .ci/install/systems.sh does.
package systems
