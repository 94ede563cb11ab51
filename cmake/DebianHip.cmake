# Debian 12 and Ubuntu 24.04 ship HIP 5, whose compiler does not know gfx942. Their clang-19 does,
# given the two small things that this makes in the build folder. ROCm 6 and later need none of it.
function(gemmlab_prepare_debian_hip)
  find_program(GEMMLAB_LLVM_CONFIG llvm-config-19)
  file(GLOB sample /usr/lib/*/amdgcn/bitcode/oclc_isa_version_940.bc
    /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode/oclc_isa_version_940.bc)
  if(NOT GEMMLAB_LLVM_CONFIG OR NOT sample)
    return()
  endif()
  execute_process(COMMAND ${GEMMLAB_LLVM_CONFIG} --bindir OUTPUT_VARIABLE tools OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT EXISTS ${tools}/clang++ OR NOT EXISTS ${tools}/clang-offload-bundler OR NOT EXISTS ${tools}/lld)
    return()
  endif()

  # The device library lacks only the file that holds gfx942's version number.
  list(GET sample 0 sample)
  get_filename_component(installed ${sample} DIRECTORY)
  set(bitcode ${GEMMLAB_MODULE_DIR}/bitcode)
  file(COPY ${installed}/ DESTINATION ${bitcode})
  if(NOT EXISTS ${bitcode}/oclc_isa_version_942.bc)
    execute_process(COMMAND ${tools}/llvm-dis ${sample} -o - COMMAND sed s/9400/9402/
      COMMAND ${tools}/llvm-as -o ${bitcode}/oclc_isa_version_942.bc COMMAND_ERROR_IS_FATAL ANY)
  endif()

  # CMake looks for hip-lang in a place where Debian does not put it.
  set(root ${PROJECT_BINARY_DIR}/debian-hip)
  file(CONFIGURE OUTPUT ${root}/lib/cmake/hip-lang/hip-lang-config.cmake CONTENT [[
if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip-lang::device PROPERTIES INTERFACE_LINK_LIBRARIES amdhip64)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
]] @ONLY)

  set(CMAKE_HIP_COMPILER ${tools}/clang++ CACHE FILEPATH "" FORCE)
  set(CMAKE_HIP_COMPILER_ROCM_ROOT ${root} PARENT_SCOPE)
  set(CMAKE_HIP_FLAGS --rocm-path=/usr CACHE STRING "")
  # The library's path is kept out of those flags, because CMake splits them at spaces while it
  # identifies the compiler.
  set(ENV{HIP_DEVICE_LIB_PATH} ${bitcode})
  add_compile_options("$<$<COMPILE_LANGUAGE:HIP>:--rocm-device-lib-path=${bitcode}>")
  set(GEMMLAB_HIP_RECIPE_FLAGS --rocm-device-lib-path={modules}/bitcode PARENT_SCOPE)
endfunction()
