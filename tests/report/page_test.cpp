// Opens the pages in headless Chromium, with no network.
#include "report_test.hpp"

namespace gridstride::program {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr int desktop = 1280;
constexpr int phone = 360;

class Page : public ReportCommand {
 protected:
  void SetUp() override {
    ReportCommand::SetUp();
    const bool has_library = shell("gridstride report sweep.json --html -").err.find("Chart.js") == std::string::npos;
    if (has_library && shell("command -v chromium-headless-shell && command -v pdftotext").status == 0) return;
    ASSERT_EQ(std::getenv("GRIDSTRIDE_REQUIRE_BROWSER"), nullptr) << "Chart.js, the browser or pdftotext is missing";
    GTEST_SKIP() << "this needs Chart.js, chromium-headless-shell and pdftotext";
  }

  // Its sandbox cannot start as root or in most containers, and the pages are the tests' own.
  void browse(const std::string& arguments) const {
    const Outcome outcome = shell(
        "timeout 120 chromium-headless-shell --no-sandbox --disable-gpu --disable-dev-shm-usage "
        "--user-data-dir=profile --host-resolver-rules='MAP * ~NOTFOUND' " +
        arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  // What probe.js sees in page.html, which must draw without a fault and fit the width.
  json open(int width) const {
    std::string page = read("page.html");
    page.insert(page.find("<title>"), "<script>" + output_of(R"(cat "$PROGRAMS/probe.js")") + "</script>");
    write("probed.html", page);
    browse("--window-size=" + std::to_string(width) + R"(,900 --dump-dom "file://$PWD/probed.html" >dom.html)");
    json seen =
        json::parse(output_of(R"(grep '^<html' dom.html | grep -o 'data-seen="[^"]*' | cut -c 12- | base64 -d)"));
    EXPECT_EQ(seen.at("faults"), json::array());
    EXPECT_LE(seen.at("width"), width);
    EXPECT_EQ(seen.at("overflow"), 0);
    for (const json& chart : seen.at("charts")) {
      EXPECT_TRUE(chart.at("painted") && chart.at("allInside")) << chart;
      EXPECT_GT(chart.at("plotWidth"), 80) << chart.at("section");
    }
    return seen;
  }

  static json first_chart(const json& seen, const std::string& section) {
    for (const json& chart : seen.at("charts")) {
      if (chart.at("section") == section) return chart.at("series");
    }
    throw std::out_of_range("no chart in " + section);
  }
};

TEST_F(Page, OneCompareGivesEverySection) {
  output_of("gridstride compare dot --shape 1000 --html page.html");
  const json seen = open(desktop);
  EXPECT_THAT(seen.at("sections"), ElementsAre("Machine", "Side by side", "Time against size", "Roofline",
                                               "Where the time goes", "Errors", "All figures"));
  EXPECT_GE(first_chart(seen, "sweeps").at("openmp").size(), 5);
  EXPECT_THAT(seen.at("text"), HasSubstr("gridstride compare dot --shape 1000 --html page.html"));
  EXPECT_THAT(read("page.html"), HasSubstr("Permission is hereby granted"));
}

TEST_F(Page, DrawsTheSavedFiguresOnADesktopAndAPhone) {
  output_of("gridstride report h100.json --html page.html");
  json results = saved("h100.json");
  const json& row = row_in(results, "dot/f32/123456789", "cuda");
  const json& native = row_in(results, "dot/f32/123456789", "cuda-native");
  const json& best = row.at("median_ms") < native.at("median_ms") ? row : native;
  const double total = double(best.at("allocation_ms")) + double(best.at("transfer_ms")) + double(best.at("median_ms"));
  for (const int width : {desktop, phone}) {
    const json seen = open(width);
    EXPECT_THAT(seen.at("text"), HasSubstr("9 of 9"));
    EXPECT_THAT(seen.at("text"), HasSubstr("The peer blas in dot/f32/123456789: inexact"));
    const json point = first_chart(seen, "roofline").at("cuda").at(0);
    EXPECT_NEAR(point.at("x"), 0.25, 1e-6);  // two operations on two floats
    EXPECT_NEAR(point.at("y"), row.at("gflop_per_s"), 1e-6);
    EXPECT_NEAR(first_chart(seen, "split").at("transfer").at(0), 100 * double(best.at("transfer_ms")) / total, 1e-6);
    EXPECT_EQ(first_chart(seen, "errors").at("cuda").at(0).at("error"), row.at("error"));
  }
}

TEST_F(Page, MarksTheCrossover) {
  json sweep = saved("sweep.json");
  json point = sweep["points"][0];
  sweep.update({{"knob", "size"}, {"points", json::array()}});
  for (const int size : {10, 100, 1000}) {
    point.update({{"value", std::to_string(size)}, {"series", "openmp"}, {"median_ms", size}});
    sweep["points"].push_back(point);
    point.update({{"series", "cuda"}, {"median_ms", 50}});
    sweep["points"].push_back(point);
  }
  sweep["crossovers"].push_back({{"series", "cuda"}, {"rival", "openmp"}, {"size", "100"}});
  write("sizes.json", sweep.dump());
  output_of("gridstride report sizes.json --html page.html");
  const json seen = open(phone);
  const json marks = first_chart(seen, "sweeps").at("crossover");
  ASSERT_EQ(marks.size(), 1);
  EXPECT_EQ(marks[0].at("x"), 100);
  EXPECT_EQ(marks[0].at("y"), 50);
  EXPECT_THAT(seen.at("text"), HasSubstr("cuda is faster than openmp from N = 100 on."));
}

TEST_F(Page, ShowsASweepOfNamedValues) {
  output_of("gridstride sweep row-distance --knob strategy --shape 500x37 --backend openmp --html page.html");
  const json seen = open(phone);
  EXPECT_EQ(first_chart(seen, "sweeps").at("openmp").at(1).at("x"), "along");
  EXPECT_THAT(seen.at("text"), HasSubstr("openmp: fastest with strategy"));
}

TEST_F(Page, ShowsAWrongResultAndStillIsWritten) {
  const std::string command = "gridstride_faulty_program compare copy --shape 99 --backend openmp --plan items=1";
  EXPECT_EQ(shell(command + " --sizes none --json run.json --html page.html").status, 1);
  const json seen = open(desktop);
  EXPECT_THAT(seen.at("text"), HasSubstr("results wrong or failed"));
  EXPECT_THAT(seen.at("text"), HasSubstr("openmp in copy/f32/99: wrong, error inf"));
  EXPECT_THAT(output_of("gridstride report run.json"), testing::ContainsRegex(" inf .*WRONG"));
}

TEST_F(Page, FileNamesStayText) {
  const std::string name = R"("><img src=x onerror=alert(1)>&amp;{0}<!--$(id)')" + std::string(120, 'w');
  write(name, "1,2\n3,4\n");
  output_of("set -- *img*; gridstride compare dot \"$1\" \"$1\" --sizes none --json \"$1.json\"");
  json other = saved(name + ".json");
  other["cpu"] = "</script><iframe>";
  write("other.json", other.dump());
  output_of("gridstride report *img*.json other.json sweep.json --html page.html");
  const json seen = open(phone);
  EXPECT_THAT(seen.at("text"), HasSubstr("dot/f64/" + name + "," + name));
  EXPECT_THAT(seen.at("text"), HasSubstr(name + ".json"));
  EXPECT_THAT(seen.at("text"), HasSubstr("</script><iframe>"));
  EXPECT_THAT(seen.at("text"), HasSubstr(R"(compare dot '"><img src=x onerror=alert(1)>&amp;{0}<!--$(id)'\''www)"));
  EXPECT_THAT(seen.at("tags"), Not(Contains(testing::AnyOf("img", "iframe"))));
}

TEST_F(Page, PrintsChangesAndTheLastColumnOfTheTable) {
  json today = saved("h100.json");
  scale_times(row_in(today, "gemm/f32/8192", "cuda"), 1.5);
  write("today.json", today.dump());
  output_of("gridstride report h100.json today.json --html page.html");
  browse(R"(--print-to-pdf=page.pdf "file://$PWD/page.html")");
  const std::string text = output_of("pdftotext -layout page.pdf -");
  EXPECT_THAT(text, HasSubstr("1 slower and 0 faster beyond the noise"));
  EXPECT_THAT(text, testing::ContainsRegex("B +cuda +tiled[^\n]* ok [^\n]*1.50× slower than A"));
  EXPECT_THAT(text, HasSubstr("f64 roof: "));  // which only a chart says
}

}  // namespace
}  // namespace gridstride::program
