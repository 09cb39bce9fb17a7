find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Threads REQUIRED)
find_path(GRIDSTRIDE_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(GRIDSTRIDE_CSV_LIBRARY csv REQUIRED)

add_library(gridstride_io STATIC array.cpp columns.cpp input_file.cpp matrix_file.cpp names.cpp neighbours.cpp npy.cpp
            npy_header.cpp output_file.cpp progress.cpp system.cpp text.cpp text_dialect.cpp text_layout.cpp
            text_numbers.cpp text_records.cpp)
gridstride_compile_options(gridstride_io)
target_compile_features(gridstride_io PUBLIC cxx_std_20)
target_include_directories(gridstride_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(gridstride_io SYSTEM PRIVATE ${GRIDSTRIDE_CSV_INCLUDE_DIR})
target_link_libraries(gridstride_io PRIVATE fmt::fmt FastFloat::fast_float Threads::Threads ${GRIDSTRIDE_CSV_LIBRARY})
