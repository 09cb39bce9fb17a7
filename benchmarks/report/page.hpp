#pragma once

#include "report/run.hpp"

namespace gridstride::program {

// False if Chart.js was not found when the program was built.
bool can_draw_pages();

// One HTML file that holds all that it needs.
std::string report_page(const Runs& runs);

}  // namespace gridstride::program
