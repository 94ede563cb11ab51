// For clang-tidy alone: lets CUDA-only sources parse as host code.
#pragma once

#include_next <hip/hip_runtime.h>

#include <algorithm>
#include <cmath>

#undef GEMMLAB_LAUNCH_
#define GEMMLAB_LAUNCH_(kernel, grid, block, shared, stream, ...) \
  (launch_with(grid, block, shared, stream), kernel(__VA_ARGS__))
#define __launch_bounds__(...)

using std::max;
using std::min;

void launch_with(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
void __syncwarp();
void __threadfence();
long long clock64();
[[noreturn]] void __trap();
size_t __cvta_generic_to_shared(const void* pointer);
void* __cvta_shared_to_generic(size_t address);
size_t __cvta_generic_to_global(const void* pointer);
unsigned __activemask();
unsigned __dp4a(unsigned a, unsigned b, unsigned sum);
unsigned __byte_perm(unsigned a, unsigned b, unsigned selector);
int __double2hiint(double value);
int __double2loint(double value);
double __hiloint2double(int high, int low);
double __dadd_rn(double a, double b);
long long __double2ll_rn(double value);
long long __double_as_longlong(double value);
unsigned __float_as_uint(float value);
float __uint_as_float(unsigned bits);
float rsqrtf(float value);
double rsqrt(double value);
int __ffs(int bits);
int __syncthreads_and(int predicate);
int __syncthreads_or(int predicate);
int __all_sync(unsigned mask, int predicate);
int __any_sync(unsigned mask, int predicate);
unsigned __ballot_sync(unsigned mask, int predicate);
unsigned __reduce_min_sync(unsigned mask, unsigned value);
template <class T>
T atomicMin(T* address, T value);
template <class T>
T atomicMax(T* address, T value);
template <class T>
T atomicExch(T* address, T value);
template <class T>
T __ldcg(const T* address);
template <class T>
T atomicAdd(T* address, T value);
template <class T>
T __shfl_sync(unsigned mask, T value, int lane);
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lanes);
template <class T>
T __shfl_xor(T value, int lanes);
template <class T>
T __ldg(const T* address);
template <class T>
T __ldcs(const T* address);
template <class T>
void __stcs(T* address, T value);

// PTX's operand constraints mean nothing to a host compiler.
#define asm
#define volatile(...)
#define __asm__(...)
