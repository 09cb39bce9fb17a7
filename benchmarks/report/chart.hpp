#pragma once

#include "cli/json.hpp"
#include "report/html.hpp"

namespace gridstride::program {

// assets/charts.js draws it, with the function that `data["type"]` names. `summary` is for screen readers.
inline Html chart(const Json& data, const std::string& summary) {
  return html(R"(<div class="chart"><canvas role="img" aria-label="{}" data-chart="{}"></canvas></div>)", summary,
              json_text(data, -1));
}

}  // namespace gridstride::program
