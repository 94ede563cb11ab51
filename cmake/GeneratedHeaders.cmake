# Writes the headers that give CUDA's runtime HIP's names, and HIP's runtime CUDA's. The preprocessor
# cannot make macros from a list.

# Each name is without its prefix. Where the two differ, it is HIP's=CUDA's.
set(names
  Error_t Success ErrorInvalidValue ErrorInvalidConfiguration ErrorNotReady ErrorNoDevice
  GetErrorString GetErrorName GetLastError PeekAtLastError Stream_t StreamCreate
  StreamCreateWithFlags StreamDestroy StreamSynchronize StreamWaitEvent StreamNonBlocking
  StreamDefault StreamPerThread Event_t EventCreate EventCreateWithFlags EventDestroy EventRecord
  EventSynchronize EventQuery EventElapsedTime EventDisableTiming EventDefault Malloc Free
  MallocManaged MallocAsync FreeAsync MallocPitch MemGetInfo Memcpy MemcpyAsync Memcpy2D
  Memcpy2DAsync Memset MemsetAsync Memset2DAsync MemcpyToSymbol MemcpyFromSymbol MemcpyKind
  MemcpyHostToDevice MemcpyDeviceToHost MemcpyDeviceToDevice MemcpyHostToHost MemcpyDefault
  GetDevice SetDevice GetDeviceCount GetDeviceProperties DeviceGetAttribute DeviceSynchronize
  DeviceGetPCIBusId DeviceReset DriverGetVersion RuntimeGetVersion FuncSetAttribute
  FuncAttributeMaxDynamicSharedMemorySize FuncAttributePreferredSharedMemoryCarveout
  OccupancyMaxActiveBlocksPerMultiprocessor FuncSetCacheConfig DeviceSetCacheConfig
  FuncCachePreferNone FuncCachePreferShared FuncCachePreferL1 FuncCachePreferEqual LaunchKernel
  DeviceGetCacheConfig DeviceGetLimit DeviceSetLimit LimitStackSize LimitPrintfFifoSize
  LimitMallocHeapSize DeviceSetSharedMemConfig DeviceGetSharedMemConfig FuncSetSharedMemConfig
  SharedMemConfig SharedMemBankSizeDefault SharedMemBankSizeFourByte SharedMemBankSizeEightByte
  DeviceGetStreamPriorityRange StreamCreateWithPriority StreamQuery StreamAddCallback LaunchHostFunc
  SetDeviceFlags DeviceScheduleAuto DeviceScheduleSpin DeviceScheduleYield
  DeviceScheduleBlockingSync DeviceMapHost EventBlockingSync FuncGetAttributes FuncAttributes
  FuncAttribute GetSymbolAddress GetSymbolSize MemcpyToSymbolAsync MemcpyFromSymbolAsync Memset2D
  HostRegister HostUnregister HostRegisterDefault HostGetDevicePointer MemPrefetchAsync CpuDeviceId
  MemAttachGlobal OccupancyMaxPotentialBlockSize OccupancyMaxActiveBlocksPerMultiprocessorWithFlags
  OccupancyDefault ErrorNotSupported ErrorUnknown ErrorLaunchFailure ErrorLaunchOutOfResources
  ErrorInvalidDevice
  DeviceProp_t=DeviceProp DeviceAttribute_t=DeviceAttr
  DeviceAttributeMultiprocessorCount=DevAttrMultiProcessorCount
  ErrorOutOfMemory=ErrorMemoryAllocation HostFree=FreeHost HostMalloc=MallocHost
  FuncCache_t=FuncCache Limit_t=Limit HostMallocDefault=HostAllocDefault
  HostMallocPortable=HostAllocPortable HostMallocMapped=HostAllocMapped
  DeviceAttributeSharedMemPerBlockOptin=DevAttrMaxSharedMemoryPerBlockOptin
  DeviceAttributeMemoryBusWidth=DevAttrGlobalMemoryBusWidth)
# These follow hipDeviceAttribute and cudaDevAttr.
set(attributes
  WarpSize MaxSharedMemoryPerBlock MaxThreadsPerBlock MaxSharedMemoryPerMultiprocessor
  ComputeCapabilityMajor ComputeCapabilityMinor ClockRate MemoryClockRate L2CacheSize
  MaxThreadsPerMultiProcessor MaxRegistersPerBlock MaxGridDimX MaxGridDimY MaxGridDimZ MaxBlockDimX
  MaxBlockDimY MaxBlockDimZ)

list(TRANSFORM attributes REPLACE "^(.+)$" "DeviceAttribute\\1=DevAttr\\1")
list(TRANSFORM names REPLACE "^([^=]+)$" "\\1=\\1")
list(APPEND names ${attributes})
list(TRANSFORM names REPLACE "^(.+)=(.+)$" "#define hip\\1 cuda\\2\n" OUTPUT_VARIABLE hip_names)
list(TRANSFORM names REPLACE "^(.+)=(.+)$" "#define cuda\\2 hip\\1\n" OUTPUT_VARIABLE cuda_names)
foreach(header hip_names cuda_names)
  list(JOIN ${header} "" text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/gemmlab_generated/${header}.h CONTENT "${text}")
endforeach()
