# shellcheck shell=bash
# Sourced by .ci/run. Provides Jupyter's client, its notebook runner and IPython's kernel.

jupyter_dir="${XDG_CACHE_HOME:-$HOME/.cache}/gpurepl-ci/jupyter"
if [ ! -x "$jupyter_dir/bin/jupyter-execute" ] && command -v micromamba >/dev/null; then
	micromamba create --yes --quiet --prefix "$jupyter_dir" --override-channels --channel conda-forge \
		jupyter_client nbclient ipykernel
fi
if [ -x "$jupyter_dir/bin/jupyter-execute" ]; then
	# With this set, a test that cannot use them fails instead of skipping.
	export GPUREPL_JUPYTER_PYTHON="$jupyter_dir/bin/python"
else
	echo "micromamba is not installed: the tests that need Jupyter will be skipped" >&2
fi
unset jupyter_dir
