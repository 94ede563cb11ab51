#!/usr/bin/env bash
# Builds host_simd for Arm, and runs it under QEMU.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! command -v aarch64-linux-gnu-g++ >/dev/null || ! command -v qemu-aarch64 >/dev/null; then
  echo "skipped: this needs aarch64-linux-gnu-g++ and qemu-aarch64"
  exit 77
fi
program=$(mktemp)
trap 'rm -f "$program"' EXIT
aarch64-linux-gnu-g++ -std=c++20 -O2 -Wall -Wextra -Werror -Wno-restrict -static -pthread \
  -Icore -Icore/include -Icore/include/gemmlab/compat/cpu -o "$program" \
  tests/arm/check_host_simd.cpp variants/gemm/host/host_simd.cpp core/backends/cpu/team.cpp core/support/machine.cpp
qemu-aarch64 "$program"
