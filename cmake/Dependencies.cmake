# Each library comes from the system, else from GEMMLAB_SOURCES, else from a pinned download into
# the build folder. Nothing is installed.

# Sets `result` to a folder that holds `marker`, or to nothing.
function(gemmlab_obtain_source result name marker url sha256)
  set(${result} "" PARENT_SCOPE)
  set(folder ${PROJECT_BINARY_DIR}/fetched/${name})
  if(GEMMLAB_SOURCES)
    set(folder ${GEMMLAB_SOURCES})
  endif()
  file(GLOB found "${folder}/*/${marker}")
  if(NOT found AND NOT GEMMLAB_SOURCES)
    message(STATUS "gemmlab: ${name} is not installed; fetching ${url}")
    execute_process(COMMAND ${CMAKE_COMMAND} -DURL=${url} -DSHA256=${sha256} -DFOLDER=${folder}
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Fetch.cmake RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE cause)
    if(failed)
      message(STATUS "gemmlab: the download failed:\n${cause}")
    endif()
    file(GLOB found "${folder}/*/${marker}")
  endif()
  if(found)
    list(GET found 0 found)
    string(REPLACE "/${marker}" "" found "${found}")
    message(STATUS "gemmlab: building ${name} from ${found}")
    set(${result} "${found}" PARENT_SCOPE)
  endif()
endfunction()

# Builds a library with its own CMake files. Its headers count as system headers.
function(gemmlab_add_library name target marker url sha256)
  gemmlab_obtain_source(source ${name} ${marker} ${url} ${sha256})
  if(NOT source)
    message(FATAL_ERROR "gemmlab needs ${name}. Install it (scripts/install-deps), or unpack "
      "${url} in a folder and pass -DGEMMLAB_SOURCES=FOLDER (with make: SOURCES=FOLDER).")
  endif()
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5) # CMake 4 refuses yaml-cpp's minimum otherwise
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(BUILD_TESTING OFF)
  foreach(option CLI11_BUILD_TESTS YAML_CPP_BUILD_TESTS YAML_CPP_BUILD_TOOLS YAML_CPP_INSTALL
      JSON_BuildTests INSTALL_GTEST)
    set(${option} OFF)
  endforeach()
  # Debian's source of spdlog lacks its copy of fmt, which is then needed beside it.
  if(name STREQUAL "spdlog" AND NOT EXISTS "${source}/include/spdlog/fmt/bundled/core.h")
    gemmlab_obtain_source(fmt_source fmt include/fmt/format.h "" "")
    if(fmt_source)
      add_subdirectory(${fmt_source} ${PROJECT_BINARY_DIR}/libraries/fmt EXCLUDE_FROM_ALL)
    endif()
    set(SPDLOG_FMT_EXTERNAL ON)
  endif()
  add_subdirectory(${source} ${PROJECT_BINARY_DIR}/libraries/${name} EXCLUDE_FROM_ALL)
  get_target_property(headers ${target} INTERFACE_INCLUDE_DIRECTORIES)
  set_target_properties(${target} PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${headers}")
endfunction()

find_package(Threads REQUIRED)

find_package(CLI11 2.1 QUIET)
if(NOT CLI11_FOUND)
  gemmlab_add_library(CLI11 CLI11 include/CLI/CLI.hpp
    https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.4.2.tar.gz
    f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)
endif()

find_package(spdlog 1.9 QUIET)
if(NOT spdlog_FOUND)
  gemmlab_add_library(spdlog spdlog include/spdlog/spdlog.h
    https://github.com/gabime/spdlog/archive/refs/tags/v1.12.0.tar.gz
    4dccf2d10f410c1e2feaff89966bfc49a1abb29ef6f08246335b110e001e09a9)
endif()

find_package(yaml-cpp 0.7 QUIET)
if(NOT yaml-cpp_FOUND)
  gemmlab_add_library(yaml-cpp yaml-cpp include/yaml-cpp/yaml.h
    https://github.com/jbeder/yaml-cpp/archive/refs/tags/0.8.0.tar.gz
    fbe74bbdcee21d656715688706da3c8becfd946d92cd44705cc6098bb23b3a16)
  target_compile_options(yaml-cpp PRIVATE "SHELL:-include cstdint") # 0.8.0 lacks this include, which g++ 15 needs
endif()
if(NOT TARGET yaml-cpp::yaml-cpp) # its name from 0.8 on
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

find_package(nlohmann_json 3.10 QUIET)
if(NOT nlohmann_json_FOUND)
  gemmlab_add_library(nlohmann_json nlohmann_json include/nlohmann/json.hpp
    https://github.com/nlohmann/json/archive/refs/tags/v3.11.3.tar.gz
    0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
endif()

function(gemmlab_find_googletest)
  find_package(GTest CONFIG QUIET)
  if(NOT TARGET GTest::gmock)
    gemmlab_add_library(GoogleTest gmock googlemock/include/gmock/gmock.h
      https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz
      8ad598c73ad796e0d8280b082cebd82a630d73e73cd3c70057938a6501bba5d7)
  endif()
endfunction()

# Defines Boost::context if it can. Only the cpu backend needs it.
function(gemmlab_find_fibers)
  find_package(Boost 1.71 CONFIG QUIET COMPONENTS context)
  if(TARGET Boost::context)
    return()
  endif()
  set(abi_x86_64 x86_64_sysv)
  set(abi_aarch64 arm64_aapcs)
  set(abi_ppc64le ppc64_sysv)
  set(abi ${abi_${CMAKE_SYSTEM_PROCESSOR}})
  gemmlab_obtain_source(source Boost libs/context/src/posix/stack_traits.cpp
    https://archives.boost.io/release/1.81.0/source/boost_1_81_0.tar.bz2
    71feeed900fbccca04a3b4f2f84a7c217186f28a940ed8b7ed4725986baf99fa)
  if(NOT source OR NOT abi)
    return()
  endif()
  # Boost's release has no CMake files, and this part of it is four small sources.
  file(GLOB switches "${source}/libs/context/src/asm/*_${abi}_elf_gas.S")
  set_source_files_properties(${switches} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xassembler-with-cpp")
  add_library(gemmlab_fibers STATIC ${switches} ${source}/libs/context/src/posix/stack_traits.cpp)
  # Debian's source keeps the headers with each library, not in one boost/ folder.
  file(GLOB headers LIST_DIRECTORIES true "${source}/libs/*/include")
  target_include_directories(gemmlab_fibers SYSTEM PUBLIC ${source} ${headers})
  add_library(Boost::context ALIAS gemmlab_fibers)
endfunction()
