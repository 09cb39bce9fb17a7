# Compiles the cpp blocks of the README and the docs. Only .ci/checks/docs asks for it.
file(GLOB pages ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
if(NOT TARGET gridstride::mpi)
  list(FILTER pages EXCLUDE REGEX "/mpi\\.md$")
endif()
set(extract ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk)
add_library(gridstride_doc_examples OBJECT EXCLUDE_FROM_ALL)
foreach(page ${pages})
  cmake_path(GET page STEM name)
  add_custom_command(OUTPUT ${name}.cpp COMMAND awk -v language=cpp -f ${extract} ${page} > ${name}.cpp
    DEPENDS ${page} ${extract} VERBATIM)
  target_sources(gridstride_doc_examples PRIVATE ${name}.cpp)
endforeach()
target_include_directories(gridstride_doc_examples PRIVATE .)
target_link_libraries(gridstride_doc_examples PRIVATE gridstride::gridstride $<TARGET_NAME_IF_EXISTS:gridstride::mpi>)
gridstride_compile_options(gridstride_doc_examples)
# Examples name results that they do not go on to use.
target_compile_options(gridstride_doc_examples PRIVATE -fsyntax-only -Wno-unused)
