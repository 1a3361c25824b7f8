#!/bin/bash
# parallel.sh SHARDS FOLDER SCENARIO [FLAG...]
# Runs the shards under GNU parallel, and merges them into FOLDER/all.json and FOLDER/all.xml.
set -euo pipefail
shards=$1 folder=$2
shift 2
mkdir -p "$folder"
mapfile -t results < <(seq -f "${folder//%/%%}/shard-%.0f.json" "$shards")
rm -f "${results[@]}"

# A shard with failed trials exits 1. The verdict is the merge's, which refuses if one is missing.
seq "$shards" | parallel --quote --tag \
    coldcell test "$@" --jobs 1 --shard "{}/$shards" --json "$folder/shard-{}.json" >&2 || true
coldcell merge "${results[@]}" --json "$folder/all.json" --junit "$folder/all.xml"
