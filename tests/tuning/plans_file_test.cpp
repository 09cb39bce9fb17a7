#include <gridstride/plan/tuned_plans.hpp>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "refusal.hpp"

namespace gridstride {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

fs::path stored_file() { return fs::read_symlink("/proc/self/exe").parent_path() / "plans_v1.json"; }

std::string stored_with(const std::string& old_text, const std::string& new_text) {
  std::string text = contents(stored_file());
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

TunedPlans one_plan(const std::string& operation, int threads) {
  TunedPlans plans;
  plans.set({{"device", operation, "f32", "2^3"}, {.threads = threads}});
  return plans;
}

class PlansFile : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "gridstride-plans-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
    path = folder / "plans.json";
  }
  void TearDown() override { fs::remove_all(folder); }

  fs::path folder;
  std::string path;
};

TEST_F(PlansFile, OpensVersionOne) {
  const TunedPlans plans = TunedPlans::from_file(stored_file());
  ASSERT_EQ(plans.entries().size(), 3U);
  EXPECT_EQ(plans.find({"Example CPU, 16 threads", "gemm Dot", "f64", "2^10 x 2^10 x 2^8 row,column,row"}),
            (Plan{Variant::portable, Strategy::tiled, 0, 0, 0, 0, 2, 128, 256}));
  PlanKey key{"Example GPU, 100 multiprocessors", "reduce_axis Sum", "f32", "2^17 x 2^5 row-odd,row-odd"};
  EXPECT_EQ(plans.find(key), std::nullopt);
  key.variant = Variant::native;
  EXPECT_EQ(plans.find(key), (Plan{Variant::native, Strategy::along, 800, 128, 2, 8}));
  EXPECT_EQ(TunedPlans::from_json(plans.to_json()).entries(), plans.entries());
}

TEST_F(PlansFile, NamesWhatIsDamaged) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the JSON is damaged"},
      {"[1, 2]", "not a plans file"},
      {std::string(100000, '['), "nested too deeply"},
      {stored_with("\"version\": 1", "\"version\": 2"), "version 2, but this release reads version 1"},
      {stored_with("\"plans\": [", "\"plans\": [3, "), "plans[0].device must be a string"},
      {stored_with("800", "-800"), "plans[2].plan.blocks must be a whole number"},
      {stored_with("800", "4294967297"), "plans[2].plan.blocks must be a whole number"},
      {stored_with("800", "1e999"), "the JSON is damaged"},
      {stored_with("\"lanes\"", "\"lane\""), "plans[2].plan.lane is not a field"},
      {stored_with("along", "sideways"), "plans[2].plan.strategy is \"sideways\""}};
  for (const auto& item : cases) EXPECT_THAT([&] { TunedPlans::from_json(item.first); }, refuses_with(item.second));
  EXPECT_THAT([&] { TunedPlans::from_file(path); }, refuses_with("cannot read " + path));
  EXPECT_THAT([&] { TunedPlans::from_file(folder); }, refuses_with("cannot read"));
}

TEST_F(PlansFile, RefusesWhatIsNotJson) {
  for (const char* value :
       {"01",           "1.",          ".5",      "+1",        "-",           "1e",          "0x1",
        "NaN",          "tru",         "'a'",     "[1,]",      "[1 2]",       "{1: 2}",      R"({"a" 1})",
        R"({"a": 1,})", "\"a\nb\"",    R"("\x")", R"("\u12")", R"("\u+123")", R"("\ud83d")", R"("\ud83d\u0041")",
        R"("\ude00")",  "1 /* note */"}) {
    const std::string text = stored_with("\"version\"", std::string("\"note\": ") + value + ", \"version\"");
    EXPECT_THAT([&] { TunedPlans::from_json(text); }, refuses_with("the JSON is damaged: at line 3")) << value;
  }
  EXPECT_THAT([&] { TunedPlans::from_json(contents(stored_file()) + "{}"); }, refuses_with("text follows the end"));
  EXPECT_THAT([&] { TunedPlans::from_json(std::string((64 << 20) + 1, ' ')); }, refuses_with("limit of 64 MiB"));
}

TEST_F(PlansFile, ReadsWhatOtherToolsMayWrite) {
  const TunedPlans plans = TunedPlans::from_json(
      "\xEF\xBB\xBF\r\n"
      R"({"plans":[{"plan":{"threads":1,"thr\u0065ads":32},"shape":"","type":"\/\b\f\n\r\t\"\\","operation":"o",)"
      R"("device":"\u0041\u00e9\u20AC\ud83d\ude00","tuned_ms":-25E-2}],"notes":[true,false,null,{"a":[]}],)"
      R"("version":1.0,"format":"gridstride-plans"})");
  const TunedPlan expected{{"A\u00e9\u20ac\U0001f600", "o", "/\b\f\n\r\t\"\\", ""}, {.threads = 32}, 0, -0.25};
  EXPECT_EQ(plans.entries(), std::vector{expected});
}

TEST_F(PlansFile, KeepsAnyNameAndEveryDigit) {
  std::string name = "\u00e9";
  for (int code = 0; code < 128; ++code) name += static_cast<char>(code);
  const TunedPlans plans({{{name, "o", "f32", "2^3"}, {.blocks = 2147483647}, 0.1 + 0.2, 1e-300}});
  EXPECT_EQ(TunedPlans::from_json(plans.to_json()).entries(), plans.entries());
}

TEST_F(PlansFile, RefusesEveryTruncation) {
  const std::string whole = contents(stored_file());
  ASSERT_NE(whole.rfind('}'), std::string::npos);
  for (std::size_t size = 0; size < whole.rfind('}'); size += 7) {
    EXPECT_THROW(TunedPlans::from_json(whole.substr(0, size)), Error) << size;
  }
}

TEST_F(PlansFile, MergingReplacesOnlyEqualKeys) {
  fs::copy_file(stored_file(), path);
  one_plan("mine", 64).merge_into(path);
  one_plan("mine", 128).merge_into(path);
  const TunedPlans merged = TunedPlans::from_file(path);
  EXPECT_EQ(merged.entries().size(), 4U);
  EXPECT_EQ(merged.find({"device", "mine", "f32", "2^3"}), Plan{.threads = 128});
  EXPECT_THAT(merged.entries(), testing::IsSupersetOf(TunedPlans::from_file(stored_file()).entries()));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(PlansFile, AFailedWriteLosesNothing) {
  std::ofstream(path) << "my notes";
  EXPECT_THAT([&] { one_plan("mine", 64).merge_into(path); }, refuses_with(path + ": the JSON is damaged"));
  EXPECT_THROW(one_plan("mine", -1).save(path), Error);
  EXPECT_EQ(contents(path), "my notes");
  EXPECT_THAT([&] { one_plan("mine", 64).save(folder / "none" / "plans.json"); }, refuses_with("cannot write"));
}

TEST_F(PlansFile, SavingKeepsLinksAndPermissions) {
  one_plan("mine", 64).save(path);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder / "link");
  one_plan("other", 64).merge_into(folder / "link");
  EXPECT_EQ(TunedPlans::from_file(path).entries().size(), 2U);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(PlansFile, WritersTakeTurnsAndReadersSeeWholeFiles) {
  TunedPlans().save(path);
  std::vector<std::thread> writers(4);
  for (std::size_t writer = 0; writer < writers.size(); ++writer) {
    writers[writer] = std::thread([&, writer] {
      for (std::size_t i = 0; i < 5; ++i) one_plan(std::to_string(5 * writer + i), 32).merge_into(path);
    });
  }
  for (int i = 0; i < 50; ++i) EXPECT_NO_THROW(TunedPlans::from_file(path));
  for (std::thread& writer : writers) writer.join();
  EXPECT_EQ(TunedPlans::from_file(path).entries().size(), 20U);
}

TEST(ShapeClass, RoundsToTheNearestPowerOfTwo) {
  EXPECT_EQ(shape_class({0, 1, 2, 3}), "0 x 2^0 x 2^1 x 2^2");
  EXPECT_EQ(shape_class({724, 725, 1448, 1449, Index{1} << 40}), "2^9 x 2^10 x 2^10 x 2^11 x 2^40");
}

}  // namespace
}  // namespace gridstride
