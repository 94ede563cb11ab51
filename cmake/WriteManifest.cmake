# Run at build time. Writes the source that tells a module which variant files exist, why some
# are not in it, and the hash of each one's code.
cmake_minimum_required(VERSION 3.22)

# Adds `file`, and the project's headers that it includes, to the list `seen`.
function(collect file)
  get_filename_component(file ${file} ABSOLUTE)
  if(file IN_LIST seen OR NOT EXISTS ${file})
    return()
  endif()
  list(APPEND seen ${file})
  get_filename_component(folder ${file} DIRECTORY)
  file(STRINGS ${file} lines REGEX "^#include ")
  foreach(line IN LISTS lines)
    if(line MATCHES "\"(.+)\"")
      collect(${folder}/${CMAKE_MATCH_1})
    elseif(line MATCHES "<(gemmlab/.+)>")
      collect(${ROOT}/core/include/${CMAKE_MATCH_1})
    endif()
  endforeach()
  set(seen ${seen} PARENT_SCOPE)
endfunction()

set(entries "")
file(STRINGS ${LISTING} rows)
foreach(row IN LISTS rows)
  string(REGEX MATCH "^(([^/|]*)[^|]*)\\|([^|]*)\\|([^|]*)\\|(.*)$" row "${row}")
  set(path ${CMAKE_MATCH_1})
  set(problem ${CMAKE_MATCH_2})
  set(name ${CMAKE_MATCH_3})
  set(flags "${CMAKE_MATCH_4}")
  set(absence "${CMAKE_MATCH_5}")
  set(seen "")
  collect(${ROOT}/variants/${path})
  # A variant that names others may launch them, so their code is part of its own.
  file(READ ${ROOT}/variants/${path} text)
  set(whole_text "")
  foreach(file IN LISTS seen)
    file(READ ${file} part)
    if(NOT file MATCHES "/core/include/gemmlab/")
      string(APPEND whole_text "${part}")
    endif()
  endforeach()
  foreach(other IN LISTS rows)
    string(REGEX MATCH "^([^|]*)\\|([^|]*)\\|" other "${other}")
    string(FIND "${whole_text}" "\"${CMAKE_MATCH_2}\"" place)
    if(place GREATER -1 AND NOT CMAKE_MATCH_2 STREQUAL name)
      collect(${ROOT}/variants/${CMAKE_MATCH_1})
    endif()
  endforeach()
  execute_process(COMMAND ${SOURCE_FACTS} hash ${seen} OUTPUT_VARIABLE hash COMMAND_ERROR_IS_FATAL ANY)
  # The parameters' names are listed, so that a config may set those of a variant that this build
  # lacks.
  string(REGEX MATCHALL "(Compiled<|{)\"[a-z0-9_]+\", *[0-9]" params "${text}")
  list(TRANSFORM params REPLACE ".*(\".*\").*" "{\\1}")
  list(JOIN params ", " params)
  string(APPEND entries
    "      {\"${path}\", \"${name}\", \"${problem}\", \"${hash}\", \"${absence}\", {${params}}, ${flags}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include <gemmlab/module.hpp>

[[maybe_unused]] static const bool described = [] {
  gemmlab::this_module().toolchain = \"${TOOLCHAIN}\";
  gemmlab::this_module().sources = {
${entries}  };
  return true;
}();
")
