# Settings for the runner, the core and the tests.

# Most of their build time goes into parsing and instantiating the same templates. So a target is one
# translation unit, or BY_FOLDER one for each of its folders. Only HOT ones, which pass over whole
# matrices, are optimised for speed.
function(gemmlab_add_host_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT;BY_FOLDER" "" "SOURCES")
  target_sources(${target} PRIVATE ${arg_SOURCES})
  set(level -O1)
  if(arg_HOT)
    set(level -O2 -ftree-vectorize)
  endif()
  target_compile_options(${target} PRIVATE ${GEMMLAB_WARNINGS} "$<$<CONFIG:Release>:${level}>")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS arg_SOURCES)
    set(group all)
    if(arg_BY_FOLDER)
      get_filename_component(group ${source} DIRECTORY)
      get_filename_component(group ${group} NAME)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the library gemmlab_FOLDER of one folder of core/. It sees the headers of the folders that
# it USES, and of theirs, and no others. Those must be declared already, so no cycle can form.
function(gemmlab_add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "USES;LIBRARIES;SOURCES")
  set(target gemmlab_${folder})
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS ${folder}/*.cpp)
  endif()
  add_library(${target} STATIC EXCLUDE_FROM_ALL)
  if(arg_HOT)
    set(hot HOT)
  endif()
  gemmlab_add_host_sources(${target} ${hot} SOURCES ${arg_SOURCES})

  # A folder that holds only a link to this one, so that includes still start with its name.
  set(view ${CMAKE_CURRENT_BINARY_DIR}/views/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${view} ${CMAKE_CURRENT_SOURCE_DIR}/include)

  foreach(used IN LISTS arg_USES)
    if(NOT TARGET gemmlab_${used})
      message(FATAL_ERROR "core/${folder} cannot use core/${used}, which is not declared before it")
    endif()
    target_link_libraries(${target} PUBLIC gemmlab_${used})
  endforeach()
  target_link_libraries(${target} PUBLIC ${arg_LIBRARIES})
  # Only HOT folders are listed for the lint, since it reads the others as parts of the runner.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ${arg_HOT})
endfunction()

# Hides all symbols but the given ones, which may be globs. This is for libraries that are loaded
# into other programs, where their symbols could clash.
function(gemmlab_export_only target)
  list(JOIN ARGN "; " symbols)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.exports)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${symbols}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:--no-undefined)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
