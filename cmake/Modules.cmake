# Builds one loadable module for each backend, from every file under variants/.

include(JoinKernels)

# Those that matmul_auto can choose for FP64 and FP32, and so for their complex types.
set(GEMMLAB_BLAS_KERNELS "small/matmul_direct|complex/matmul_complex|batched/matmul_batched|matmul_(hopper|ozaki|mma|mfma|regtile|fast|naive)" CACHE INTERNAL "")

# The build folder gets the same layout as an installed tree, so that one recipe serves both.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/share/gemmlab ${GEMMLAB_MODULE_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/core/include/gemmlab ${PROJECT_BINARY_DIR}/include/gemmlab SYMBOLIC)
foreach(folder variants examples configs python)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/gemmlab/${folder} SYMBOLIC)
endforeach()

# Enabling HIP has set these for clang, and CMake keeps one value for all languages.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(CMAKE_PCH_EXTENSION .gch)
  set(CMAKE_PCH_PROLOGUE "#pragma GCC system_header")
endif()

# Notes why a backend is missing, for `runner doctor`, and removes what an earlier build left.
function(gemmlab_leave_out backend reason)
  message(STATUS "gemmlab: no ${backend} backend: ${reason}")
  file(REMOVE ${GEMMLAB_MODULE_DIR}/${backend}.so ${GEMMLAB_MODULE_DIR}/${backend}.recipe)
  file(WRITE ${GEMMLAB_MODULE_DIR}/${backend}.absent "${reason}")
endfunction()

# ARCHS      what it is compiled for
# BLAS       the vendor's library, if it was found, and BLAS_NAME what to call it if not
# XSMM       LIBXSMM, if it was found
# COMPAT     the folders of gemmlab/compat that it needs
# PRECOMPILED headers that all of its files include
# OPTIONS    compiler flags, for the build and for the recipe
# RECIPE     further flags for a compilation on demand, and RECIPE_LINK those after the source
function(gemmlab_add_module backend)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LANGUAGE;BLAS_NAME" "SOURCES;ARCHS;BLAS;XSMM;COMPAT;PRECOMPILED;OPTIONS;RECIPE;RECIPE_LINK")
  set(target gemmlab_${backend})
  # These variables are named after the values that the tags `needs=` and `unless=` can have.
  set(library_blas "${arg_BLAS}")
  set(library_blas_name "${arg_BLAS_NAME}")
  set(library_xsmm "${arg_XSMM}")
  set(library_xsmm_name LIBXSMM)
  file(REMOVE ${GEMMLAB_MODULE_DIR}/${backend}.absent)

  set(variants ${PROJECT_SOURCE_DIR}/variants)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${variants} ${variants}/*.hip ${variants}/*.cpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${variants}/*.hpp ${PROJECT_SOURCE_DIR}/core/include/*)
  set(inputs ${headers})
  set(listing "")
  set(joined "")
  foreach(file IN LISTS files)
    set(path ${variants}/${file})
    list(APPEND headers ${path})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path}) # its tags may change
    gemmlab_read_tags(${path} name role backends needs unless arch step)
    if(NOT tag_name)
      get_filename_component(tag_name ${file} NAME_WE)
    endif()
    if(NOT tag_backends AND file MATCHES "\\.cpp$")
      message(FATAL_ERROR "${path} needs a line such as: // gemmlab: backends=cpu")
    elseif(NOT tag_backends)
      set(tag_backends "hip,cuda,cpu")
    endif()
    set(is_baseline false)
    if(tag_role STREQUAL "baseline")
      set(is_baseline true)
    endif()
    set(is_meant_for_here true)
    set(absence "")
    if(NOT ",${tag_backends}," MATCHES ",${backend},")
      set(is_meant_for_here false)
      string(REGEX REPLACE ",([^,]*)$" " and \\1" others ${tag_backends})
      string(REPLACE "," ", " others ${others})
      set(absence "it is written for ${others}, and this is the ${backend} backend")
    elseif(tag_unless AND library_${tag_unless})
      set(absence "it stands in for ${library_${tag_unless}_name}, which was found")
    elseif(tag_needs AND NOT library_${tag_needs})
      set(absence "${library_${tag_needs}_name} was not found when gemmlab was built")
    elseif(tag_arch AND arg_ARCHS AND NOT arg_ARCHS STREQUAL tag_arch)
      set(absence "it is only part of a build with ARCH=${tag_arch}")
    elseif(GEMMLAB_JOIN_KERNELS AND arg_ARCHS AND NOT is_baseline)
      set(unit ${CMAKE_CURRENT_BINARY_DIR}/other_kernels.hip)
      if(file MATCHES "^gemm/(${GEMMLAB_BLAS_KERNELS})[.]")
        set(unit ${CMAKE_CURRENT_BINARY_DIR}/blas_kernels.hip)
      endif()
      gemmlab_join_kernel(${unit} ${path} "[[maybe_unused]] static const char* const name_of_file = (joined_file = \"${file}\");")
      list(APPEND joined ${unit})
      list(APPEND inputs ${path})
    else()
      list(APPEND arg_SOURCES ${path})
      list(APPEND inputs ${path})
      set_source_files_properties(${path} PROPERTIES COMPILE_DEFINITIONS "GEMMLAB_SOURCE_FILE_=\"${file}\"")
    endif()
    if(NOT tag_step)
      set(tag_step last)
    endif()
    string(REGEX MATCH "^[^/]*" problem ${file})
    list(APPEND listing
      "${problem} ${is_baseline} ${tag_step} ${tag_name}>${file}|${tag_name}|${is_baseline}, ${is_meant_for_here}|${absence}\n")
  endforeach()
  list(REMOVE_DUPLICATES joined)
  foreach(unit IN LISTS joined)
    gemmlab_write_joined(${unit} "static const char* joined_file;\n#define GEMMLAB_SOURCE_FILE_ joined_file")
  endforeach()
  list(PREPEND arg_SOURCES ${joined})

  # Tables keep this order: for each problem the steps of its ladder, its other kernels, its baseline.
  list(SORT listing COMPARE NATURAL)
  list(TRANSFORM listing REPLACE "^[^>]*>(.*)$" "\\1")
  list(JOIN listing "" listing)

  set(language ${arg_LANGUAGE})
  set(toolchain "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
  set(manifest ${CMAKE_CURRENT_BINARY_DIR}/manifest.cpp)
  file(CONFIGURE OUTPUT listing.txt CONTENT "${listing}" @ONLY)
  add_custom_command(OUTPUT ${manifest} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLISTING=listing.txt -DSOURCE_FACTS=${GEMMLAB_SOURCE_FACTS}
      "-DTOOLCHAIN=${toolchain}" -DOUTPUT=${manifest} -P ${PROJECT_SOURCE_DIR}/cmake/WriteManifest.cmake
    DEPENDS ${headers} ${CMAKE_CURRENT_BINARY_DIR}/listing.txt ${PROJECT_SOURCE_DIR}/cmake/WriteManifest.cmake)

  # The sources go in directly: a static library would drop the variants' registrations.
  list(APPEND arg_SOURCES ${manifest})
  set_source_files_properties(${arg_SOURCES} PROPERTIES LANGUAGE ${language})
  set_source_files_properties(${manifest} PROPERTIES LANGUAGE CXX)
  add_library(${target} MODULE ${arg_SOURCES})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${backend}
    LIBRARY_OUTPUT_DIRECTORY ${GEMMLAB_MODULE_DIR} BUILD_RPATH_USE_ORIGIN ON UNITY_BUILD OFF GEMMLAB_INPUTS "${inputs}"
    ${language}_STANDARD 20 ${language}_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  string(REPLACE ";" "," targets "${arg_ARCHS}")
  target_compile_definitions(${target} PRIVATE GEMMLAB_BACKEND="${backend}" GEMMLAB_TARGETS="${targets}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${arg_OPTIONS}>")
  target_link_libraries(${target} PRIVATE gemmlab_backend_headers ${arg_XSMM} ${arg_BLAS})
  target_link_options(${target} PRIVATE LINKER:--no-undefined) # or a missing symbol would show only at a launch
  if(arg_PRECOMPILED AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_precompile_headers(${target} PRIVATE ${arg_PRECOMPILED})
  endif()
  set(includes -I{include})
  foreach(folder IN LISTS arg_COMPAT)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/core/include/gemmlab/compat/${folder})
    list(APPEND includes -I{include}/gemmlab/compat/${folder})
  endforeach()

  # One argument a line. The runner fills in the names in braces.
  string(JOIN "\n" recipe ${CMAKE_${language}_COMPILER} -std=c++20 -O3 -shared ${arg_OPTIONS} ${includes}
    "-DGEMMLAB_BACKEND=\"${backend}\"" ${arg_RECIPE} {flags} {source} -o {output} ${arg_RECIPE_LINK})
  file(CONFIGURE OUTPUT ${GEMMLAB_MODULE_DIR}/${backend}.recipe CONTENT "${toolchain}\n${recipe}\n" @ONLY)
  set_property(GLOBAL APPEND PROPERTY GEMMLAB_MODULES ${target})
endfunction()
