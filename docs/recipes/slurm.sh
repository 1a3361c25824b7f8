#!/bin/bash
# slurm.sh SHARDS FOLDER SCENARIO [FLAG...]
# Runs the shards as a Slurm array, and merges them into FOLDER/all.json and FOLDER/all.xml.
# The nodes must see this folder and coldcell. SBATCH_PARTITION and its kin choose where and how long.
set -euo pipefail
shards=$1 folder=$2
shift 2
mkdir -p "$folder"
mapfile -t results < <(seq -f "${folder//%/%%}/shard-%.0f.json" "$shards")
rm -f "${results[@]}"

# A shard with failed trials exits 1. The verdict is the merge's, which refuses if one is missing.
sbatch --wait --requeue --job-name coldcell --array "1-$shards" --output "$folder/shard-%a.log" \
    /dev/stdin "$folder" "$@" >&2 <<'TASK' || true
#!/bin/bash
exec coldcell test "${@:2}" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --json "$1/shard-$SLURM_ARRAY_TASK_ID.json"
TASK
coldcell merge "${results[@]}" --json "$folder/all.json" --junit "$folder/all.xml"
