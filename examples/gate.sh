#!/bin/sh
# Guards an MI300 kernel in a CI job that has ROCm's compiler but no GPU.
#   gate.sh KERNEL_FILE BASELINE.json [FLAGS...]
# Make the baseline once, and commit it:
#   runner inspect --kernel KERNEL_FILE --arch gfx942 --format json [FLAGS...] > BASELINE.json
set -eu
kernel=$1 baseline=$2
shift 2

# Wrong results, races and bad accesses.
runner check --kernel "$kernel" --arch gfx942 --device cpu "$@"
# More registers, more spills or less occupancy.
now=$(runner inspect --kernel "$kernel" --arch gfx942 --format json "$@")
printf '%s\n' "$now" | runner compare "$baseline" /dev/stdin --fail-on-missing
