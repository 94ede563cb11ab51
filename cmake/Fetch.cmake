# Downloads, checks and unpacks URL into FOLDER/source. It is a script of its own, since a failure of
# FetchContent would end the whole configuration, and some libraries are optional.
cmake_minimum_required(VERSION 3.22)
include(FetchContent)
FetchContent_Populate(library URL ${URL} URL_HASH SHA256=${SHA256} TLS_VERIFY ON INACTIVITY_TIMEOUT 20
  SOURCE_DIR ${FOLDER}/source BINARY_DIR ${FOLDER}/work SUBBUILD_DIR ${FOLDER}/steps)
