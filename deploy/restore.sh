#!/bin/sh
# Makes the RDB file on standard input the data of a stopped Redis. Run it in that Redis's data folder.
#
# With `appendonly yes` Redis ignores dump.rdb and would start empty, so the backup goes in as the base of a
# new append-only log. The old log is kept beside it.
set -eu

fresh=$(mktemp -d restoring.XXXXXX)
trap 'rm -rf "$fresh"' EXIT
base=appendonly.aof.1.base.rdb

cat >"$fresh/$base"
# `redis-cli --rdb -` leaves the transfer's end mark on. The check lets that pass, but Redis wouldn't start.
if [ "$(tail -c 40 "$fresh/$base" | LC_ALL=C tr -cd 0-9a-f | wc -c)" -eq 40 ]; then
    dd if=/dev/null of="$fresh/$base" bs=1 seek=$(($(wc -c <"$fresh/$base") - 40)) 2>/dev/null
fi
if ! redis-check-rdb "$fresh/$base" >/dev/null 2>&1; then
    echo "redis-check-rdb doesn't accept that backup. Nothing was changed." >&2
    exit 1
fi
echo "file $base seq 1 type b" >"$fresh/appendonly.aof.manifest"

if [ -e appendonlydir ]; then
    kept=$(mktemp -d replaced.XXXXXX)
    mv appendonlydir "$kept/"
    echo "The old data is in $PWD/$kept."
fi
mv "$fresh" appendonlydir
sync
echo "Restored. Start Redis."
