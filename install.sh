#!/bin/sh
# Usage: ./install.sh [--workspace DIR] [--host NAME]... [--uninstall]
set -eu

if ! command -v python3 >/dev/null 2>&1; then
    echo "install.sh: python3 is not on PATH; install Python 3.9 or newer" >&2
    exit 2
fi
case $0 in
    */*) here=${0%/*} ;;
    *) here=. ;;
esac
exec python3 "$here/scripts/mem-bridge" setup "$@"
