find_file(GRIDSTRIDE_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js
  DOC "Chart.js 3, which draws the charts of --html")
find_file(GRIDSTRIDE_CHART_JS_LICENCE libjs-chart.js/copyright PATH_SUFFIXES share/doc
  DOC "The licence of Chart.js, which goes into every page")

set(embedded ${CMAKE_CURRENT_SOURCE_DIR}/assets/page.css ${CMAKE_CURRENT_SOURCE_DIR}/assets/charts.js)
set(definitions -Dstyle=${CMAKE_CURRENT_SOURCE_DIR}/assets/page.css -Dcharts=${CMAKE_CURRENT_SOURCE_DIR}/assets/charts.js)
if(GRIDSTRIDE_CHART_JS AND GRIDSTRIDE_CHART_JS_LICENCE)
  list(APPEND embedded ${GRIDSTRIDE_CHART_JS} ${GRIDSTRIDE_CHART_JS_LICENCE})
  list(APPEND definitions -Dchart_js=${GRIDSTRIDE_CHART_JS} -Dchart_js_licence=${GRIDSTRIDE_CHART_JS_LICENCE})
else()
  message(WARNING "Chart.js was not found, so the program will refuse --html. See docs/reports.md.")
endif()

add_custom_command(OUTPUT assets.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=assets.cpp ${definitions} -P ${CMAKE_CURRENT_SOURCE_DIR}/assets/embed.cmake
  DEPENDS assets/embed.cmake ${embedded} VERBATIM)
add_library(gridstride_page_assets STATIC assets.cpp)
gridstride_compile_options(gridstride_page_assets)
target_include_directories(gridstride_page_assets PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
