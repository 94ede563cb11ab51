// HIP's host calls that are simple cases of those in host_api.hpp.
#pragma once

#include "host_api.hpp"

#define HIP_SYMBOL(symbol) symbol

inline const char* hipGetErrorName(hipError_t error) { return hipGetErrorString(error); }
inline hipError_t hipSetDevice(int device) { return device == 0 ? hipSuccess : hipErrorNoDevice; }
inline hipError_t hipDeviceReset() { return hipDeviceSynchronize(); }
inline hipError_t hipGetDevice(int* device) {
  *device = 0;
  return hipSuccess;
}
inline hipError_t hipRuntimeGetVersion(int* version) {
  *version = 0;
  return hipSuccess;
}
inline hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }
inline hipError_t hipGetDeviceCount(int* count) {
  *count = 1;
  return hipSuccess;
}
template <class... Parameters>
hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, void (*kernel)(Parameters...)) {
  return hipFuncGetAttributes(attributes, reinterpret_cast<const void*>(kernel));
}
template <class... Parameters>
hipError_t hipFuncSetAttribute(void (*kernel)(Parameters...), hipFuncAttribute attribute,
                               int value) {
  return hipFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}
template <class T>
hipError_t hipMalloc(T** memory, std::size_t bytes) {
  return hipMalloc(reinterpret_cast<void**>(memory), bytes);
}
template <class T>
hipError_t hipMallocManaged(T** memory, std::size_t bytes, unsigned /*flags*/ = 0) {
  return hipMalloc(memory, bytes);
}
template <class T>
hipError_t hipHostMalloc(T** memory, std::size_t bytes, unsigned /*flags*/ = 0) {
  return hipMalloc(memory, bytes);
}
template <class T>
hipError_t hipMallocAsync(T** memory, std::size_t bytes, hipStream_t /*stream*/) {
  return hipMalloc(memory, bytes);
}
template <class T>
hipError_t hipMallocPitch(T** memory, std::size_t* pitch, std::size_t width, std::size_t height) {
  *pitch = (width + 255) / 256 * 256;
  return hipMalloc(memory, *pitch * height);
}
inline hipError_t hipHostFree(void* memory) { return hipFree(memory); }
inline hipError_t hipFreeAsync(void* memory, hipStream_t /*stream*/) { return hipFree(memory); }

inline hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind,
                                 hipStream_t stream = nullptr) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
inline hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind) {
  return hipMemcpyAsync(to, from, bytes, kind);
}
inline hipError_t hipMemcpy2D(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t width, std::size_t height,
                              hipMemcpyKind kind) {
  return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind);
}
template <class T>
hipError_t hipMemcpyToSymbol(T& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpy(reinterpret_cast<char*>(&symbol) + offset, from, bytes, kind);
}
template <class T>
hipError_t hipMemcpyFromSymbol(void* to, const T& symbol, std::size_t bytes, std::size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpy(to, reinterpret_cast<const char*>(&symbol) + offset, bytes, kind);
}
inline hipError_t hipMemsetAsync(void* to, int byte, std::size_t bytes,
                                 hipStream_t stream = nullptr) {
  return hipMemset2DAsync(to, bytes, byte, bytes, 1, stream);
}
inline hipError_t hipMemset(void* to, int byte, std::size_t bytes) {
  return hipMemsetAsync(to, byte, bytes);
}

inline hipError_t hipStreamCreate(hipStream_t* stream) {
  return hipStreamCreateWithFlags(stream, hipStreamDefault);
}
// Work runs only when something waits for it, so a program that polls must count as waiting.
inline hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }
inline hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
  return hipEventCreate(event);
}
inline hipError_t hipStreamQuery(hipStream_t stream) { return hipStreamSynchronize(stream); }
inline hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags,
                                              int /*priority*/) {
  return hipStreamCreateWithFlags(stream, flags);
}
inline hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void*), void* data) {
  const hipError_t status = hipStreamSynchronize(stream);
  function(data);
  return status;
}
inline hipError_t hipStreamAddCallback(hipStream_t stream,
                                       void (*function)(hipStream_t, hipError_t, void*), void* data,
                                       unsigned /*flags*/) {
  function(stream, hipStreamSynchronize(stream), data);
  return hipSuccess;
}

inline hipError_t hipMemset2D(void* to, std::size_t pitch, int byte, std::size_t width,
                              std::size_t height) {
  return hipMemset2DAsync(to, pitch, byte, width, height);
}
template <class T>
hipError_t hipMemcpyToSymbolAsync(T& symbol, const void* from, std::size_t bytes,
                                  std::size_t offset = 0,
                                  hipMemcpyKind kind = hipMemcpyHostToDevice,
                                  hipStream_t stream = nullptr) {
  return hipMemcpyAsync(reinterpret_cast<char*>(&symbol) + offset, from, bytes, kind, stream);
}
template <class T>
hipError_t hipMemcpyFromSymbolAsync(void* to, const T& symbol, std::size_t bytes,
                                    std::size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyDeviceToHost,
                                    hipStream_t stream = nullptr) {
  return hipMemcpyAsync(to, reinterpret_cast<const char*>(&symbol) + offset, bytes, kind, stream);
}
template <class T>
hipError_t hipGetSymbolAddress(void** address, T& symbol) {
  *address = &symbol;
  return hipSuccess;
}
template <class T>
hipError_t hipGetSymbolSize(std::size_t* bytes, const T& /*symbol*/) {
  *bytes = sizeof(T);
  return hipSuccess;
}
template <class T>
hipError_t hipHostGetDevicePointer(T** on_device, void* on_host, unsigned /*flags*/) {
  *on_device = static_cast<T*>(on_host);
  return hipSuccess;
}
