#include <cmath>

#include "file_test.hpp"

namespace gridstride::io {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

class Text : public FileTest {
 protected:
  Rows read(std::string_view text, const std::vector<std::string>& columns = {}) {
    notes.clear();
    return rows_of(read_array(saved(text),
                              {.columns = columns, .note = [&](std::string_view note) { notes.emplace_back(note); }}));
  }

  std::vector<std::string> notes;
};

TEST_F(Text, ReadsOneTableHoweverItIsSaved) {
  for (const char* text : {
           "1.5,-2,3\n4,5.25,6000\n",
           "1.5, -2, 3\r\n4, 5.25, 6000",
           "1.5,-2,3\r4,5.25,6e3\r",
           "\ufeff1.5,-2,3\n4,5.25,6000\n",
           "1.5\t-2\t3\n4\t5.25\t6000\n",
           "1,5\t-2\t3\n4\t5,25\t6000\n",
           "1.5|-2|3\n4|5.25|6000\n",
           "  1.5   -2  3 \n  4 5.25 6000\n",
           "1,5;-2;3\n4;5,25;6000\n",
           "1.5;-2;3\n4;5.25;6000\n",
           "sep=;\na;b;c\n1,5;-2;3\n4;5,25;6.000\n",
           "\"1.5\",\"-2\",\"3\"\n4,5.25,\"6,000\"\n",
           "\"1,5\",-2,3\n4,\"5,25\",6\u00a0000\n",
           "\"a b\"  \"c\"\t\"d\"\n\"1.5\"  \"-2\" 3\n4 5.25 6000\n",
           "+1.5,\u22122,3\n4,5.25,6.0D+03\n",
           "# made today\n\n1.5,-2,3 # first\n\n,,\n# half way\n4,5.25,6000\n\n",
           "Results, run 7; final\n\na,b,c\n1.5,-2,3\n4,5.25,6000\n",
           "Run,7,\n2024-01-05\na,b,c\nkg,m,s\n1.5,-2,3\n4,5.25,6000\n",
           "The first results\n1.5,-2,3\n4,5.25,6000\n",
           "\"a, in \"\"kg\"\"\",\"b\nin m\",c\n1.5,-2,3\n4,5.25,6000\n",
           "1.5,-2,3,\n4,5.25,6000,\n",
           ",a,b,c,,\n,1.5,-2,3,,\n,4,5.25,6000,,\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_NO_THROW(EXPECT_EQ(read(text), (Rows{{1.5, -2, 3}, {4, 5.25, 6000}})));
  }
}

TEST_F(Text, ReadsOneRowOneColumnAndOneValueAsMatrices) {
  EXPECT_EQ(read("1 2 3"), (Rows{{1, 2, 3}}));
  EXPECT_EQ(read("body mass\n1\n2.5\n"), (Rows{{1}, {2.5}}));
  EXPECT_EQ(read("1,5\n2,25\n"), (Rows{{1, 5}, {2, 25}}));
  EXPECT_EQ(read_array(saved("7")).rank, 2);
}

TEST_F(Text, PicksANameInAnyCaseUnlessThatIsAmbiguous) {
  EXPECT_EQ(read("MASS,t,T\n1,2,3\n", {"T", "mass", "t"}), (Rows{{3, 1, 2}}));
  EXPECT_THAT(refusal_of(saved("ab,AB\n1,2\n"), {.columns = {"Ab"}}), HasSubstr("2 columns are named"));
}

TEST_F(Text, FindsTheHeaderByANameInAnyCase) {
  for (const char* text : {"# mass,height\n1,2\n", "mass,height\nkg,m\n1,2\n", "Mass,2023,2024\n1,2,3\n",
                           "MASS\nmass,2023\n1,2\n", "# mass,height\nkg,m\n1,2\n"}) {
    SCOPED_TRACE(text);
    EXPECT_NO_THROW(EXPECT_EQ(read(text, {"MASS"}), (Rows{{1}})));
  }
  EXPECT_EQ(read("M,h\nkg,m\n1,2\n", {"M"}), (Rows{{1}}));
  EXPECT_EQ(read("m,h\nkg,m\n1,2\n", {"m", "h"}), (Rows{{1, 2}}));
  EXPECT_THAT(refusal_of(saved("m,h\nkg,m\n1,2\n"), {.columns = {"m"}}), HasSubstr("lines 1 and 2 give the picked"));
}

TEST_F(Text, DropsNoFirstRowThatLacksNumbers) {
  const std::vector<std::pair<std::string, std::string>> labelled{
      {"name,x,y\nann,NA,NA\n", "line 2, column 2: \"NA\" is not a number"},
      {"name,x,y\nann,,\n", "line 2, column 2: the cell is empty"},
      {"name,x,y\n,kg,m\nann,,\n", "line 3, column 2: the cell is empty"},
      {"name,x,y\nann,1,\ndan,NA,NA\n", "line 2, column 3: the cell is empty"},
      {"# name,x,y\nann,NA,NA\n", "line 2, column 2: \"NA\" is not a number"},
  };
  for (const auto& [top, message] : labelled) {
    const std::string file = saved(top + "bob,1,2\ncy,3,4\n");
    EXPECT_THAT(refusal_of(file, {.columns = {"x", "y"}}), HasSubstr(message)) << top;
    EXPECT_THAT(refusal_of(file, {.columns = {"2-"}}), HasSubstr(message)) << top;
  }
  EXPECT_THAT(refusal_of(saved("x,y\nNA,\n1,2\n3,4\n")), HasSubstr("line 2, column 1: \"NA\""));
  EXPECT_THAT(refusal_of(saved("x,y\n1kg,n.d.\n3,4\n5,6\n")), HasSubstr("line 2, column 1: \"1kg\""));
  EXPECT_EQ(read("name,x,y\n,kg,m\nbob,1,2\n", {"x", "y"}), (Rows{{1, 2}}));
  EXPECT_EQ(read("name,x,y\n,kg,m\nbob,1,2\n", {"2-"}), (Rows{{1, 2}}));
  EXPECT_EQ(read("x,y\n# 1/s,-\n1,2\n"), (Rows{{1, 2}}));
}

TEST_F(Text, NoticesTheSameNamesInAnotherOrder) {
  const auto misplaced = [&](const char* a, const char* b, const std::vector<std::string>& columns = {}) {
    const auto headers_of = [&](const std::string& top) {
      std::vector<Header> headers;
      read_array(saved(top + "\n1,2,3\n"),
                 {.columns = columns, .header = [&](const Header& header) { headers.push_back(header); }});
      return headers;
    };
    for (const Header& first : headers_of(a)) {
      for (const Header& second : headers_of(b)) {
        if (const auto at = find_misplaced(first, second)) return first.name_read(*at) + "/" + second.name_read(*at);
      }
    }
    return std::string();
  };
  EXPECT_EQ(misplaced("n,x,y", "id,y,x", {"2-"}), "x/y");
  EXPECT_EQ(misplaced("n,x,y", "n,y,x", {"1-2"}), "x/y");
  EXPECT_EQ(misplaced("N,X,Y", "n,y,x"), "X/y");
  EXPECT_EQ(misplaced("n,t,T", "n,T,t"), "t/T");
  EXPECT_EQ(misplaced("# n,x,y", "# n,y,x"), "x/y");
  EXPECT_EQ(misplaced("n,x,y\ns,m,m", "n,y,x\ns,m,m"), "x/y");
  EXPECT_EQ(misplaced("n,X,Y\ns,m,kg", "n,y,x\ns,m,kg", {"x", "y"}), "");
  EXPECT_EQ(misplaced("N,X,Y", "n,x,y"), "");
  EXPECT_EQ(misplaced("n,x,y", "a,b,c"), "");
}

TEST_F(Text, SuggestsNoColumnsThatWouldCutDecimalCommas) {
  for (const char* text : {"1,5 2,5\n3,5 4,5\n", "x y\n1 2,5\n3 4,5\n", "a 1,5 2,5\nb 3,5 4,5\n"}) {
    EXPECT_THAT(refusal_of(saved(text)), EndsWith("separate the columns with semicolons or tabs, not spaces")) << text;
  }
  EXPECT_THAT(refusal_of(saved("1, 2, a\n3, 4, b\n")), EndsWith("use --columns 1-2"));
}

TEST_F(Text, ReadsNanAndInfinityInAnyCase) {
  const auto nan = testing::IsNan();
  EXPECT_THAT(read("NaN,nan,-INF,+Infinity,inf,1e-999\n"),
              ElementsAre(ElementsAre(nan, nan, -infinity, infinity, infinity, 0)));
}

TEST_F(Text, ReportsEveryLineThatItSkips) {
  EXPECT_EQ(read("Title\n\na,b\n1,2\n#3,4\n\n5,6\n"), (Rows{{1, 2}, {5, 6}}));
  EXPECT_THAT(notes, ElementsAre(EndsWith("data: skipped title line 1: \"Title\""), EndsWith("header line 3: \"a,b\""),
                                 EndsWith("comment line 5: \"#3,4\""), EndsWith("empty lines 2, 6")));
  read("1,2\n3,4\n");
  EXPECT_THAT(notes, ElementsAre());
}

TEST_F(Text, ReportsWhatMayNotBeMeant) {
  read("1,2,\n3,4,\n");
  EXPECT_THAT(notes, ElementsAre(EndsWith("empty cells beside the table on lines 1, 2")));
  read("0,1,2\n0.5,0.25,0.75\n");
  EXPECT_THAT(notes, ElementsAre(HasSubstr("may be a header")));
  read("a,1,2\n\",3,4\n\",5,6\n", {"2-"});
  EXPECT_THAT(notes, ElementsAre(HasSubstr("runs on past line 2")));
}

TEST_F(Text, RefusesWithThePlace) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1,2,3\n4,5\n", "line 2, column 3: this row has 2 cells"},
      {"1,2\n3,4\n5,6,7\n", "line 3, column 3: this row has 3 cells"},
      {"1,2\n3,4,5\n6,7,8\n", "line 2, column 3"},
      {"1,2,3\n4,,6\n", "line 2, column 2: the cell is empty"},
      {"1,2,\n4,5,6\n", "line 1, column 3: the cell is empty"},
      {",2,3\n4,5,6\n", "line 1, column 1: the cell is empty"},
      {"1\t2\t3\n\"4\"\t\t6\n", "line 2, column 2: the cell is empty"},
      {"x,2,3\n4,5,6\n", "line 1, column 1: \"x\" is not a number, so the first row mixes"},
      {"1,2,a,3\n4,5,b,6\n", "line 1, column 3: \"a\" is not a number; to leave its column out, use --columns 1-2,4"},
      {"a,b\n$5,$6\n1,2\n", "line 2, column 1: \"$5\" is not a number"},
      {"a,b\n<0.1,<0.2\n1,2\n", "line 2, column 1: \"<0.1\" is not a number"},
      {"a,b\n#DIV/0!,#DIV/0!\n1,2\n", "line 2, column 1: \"#DIV/0!\" is not a number"},
      {"a,1\nb,2\n", "line 1, column 1: \"a\" is not a number; to leave its column out"},
      {"a,b\nNA,NA\n1,2\n", "line 2, column 1: \"NA\" is not a number; write nan"},
      {"1.2x\n3\n", "line 1, column 1"},
      {"1 2 3\n4,5,6\n7,8,9\n", "line 1, column 1"},
      {"1,2\n3\n4\n", "line 2, column 2: this row has 1 cell"},
      {"1,2\n#N/A,4\n", "line 2, column 1"},
      {"a,b\n1,2\na,b\n3,4\n", "line 3, column 1"},
      {"1,2\r\n3,0x10\r\n", "line 2, column 2"},
      {"\"a\nb\",c\n1,2\n3,four\n", "line 4, column 2"},
      {"1,2\n3,\"4\n5,6\n", "line 2, column 2: from here on, a quote"},
      {"1 234\t5\n", "line 1, column 1"},
      {"1,5;2\n3;4.5\n", "line 2, column 2: \"4.5\" has a decimal point"},
      {"7\t1,234\n8\t12\n", "line 1, column 2: \"1,234\" is ambiguous"},
      {"7;12\n8;1.234\n", "line 2, column 2: \"1.234\" is ambiguous"},
      {"mass\n1,5\n2,5\n", "line 2, column 1: \"1,5\" is ambiguous"},
      {"1,5\n2,05\n", "line 1, column 1: \"1,5\" is ambiguous"},
      {"a,b\n1,234,5\n2,345,6\n", "line 2, column 3: this row has 3 cells, but the header on line 1 has 2"},
      {"\"a\" \"b\"\n\"1\" 5 6\n", "line 2, column 3"},
      {",a,b\n0,5,6\n1,7,8\n", "line 1, column 1: this column has no name"},
      {"1,1e999\n", "line 1, column 2: \"1e999\" is too large for f64"},
      {"1,2\n3,\x1b[2J\n", "line 2, column 2: \" [2J\""},
      {"", "it is empty"},
      {"# nothing\n\n", "it holds no numbers"},
      {"a,b\n", "it holds no numbers"},
      {{'\xff', '\xfe', '1', '\0'}, "it is neither .npy nor UTF-8"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal_of(saved(text)), HasSubstr("data: " + message)) << text;
  EXPECT_THAT(refusal_of(path("absent.csv")), HasSubstr("absent.csv: No such file"));
  EXPECT_THAT(refusal_of(path("")), HasSubstr("Is a directory"));
}

TEST_F(Text, LooksThroughTheWholeFileForTheDecimalMark) {
  std::string text;
  for (int row = 0; row < 5000; ++row) text += "1,234\t7\n";
  EXPECT_EQ(read(text + "0,5\t7\n").front(), (std::vector{1.234, 7.0}));
  EXPECT_EQ(read(text + "0.5\t7\n").front(), (std::vector{1234.0, 7.0}));
}

TEST_F(Text, PicksColumnsByNameNumberAndRange) {
  const char* const text = "name,x,y,remark\n\"Smith, J\",1,2,\nItem #3 of 5\" disks,3,4,late\n";
  EXPECT_EQ(read(text, {"y", "x"}), (Rows{{2, 1}, {4, 3}}));
  EXPECT_EQ(read(text, {"2-3"}), (Rows{{1, 2}, {3, 4}}));
  EXPECT_EQ(read("run 1 2 3,5,6\nrun 4 5 6,7,8\n", {"2-"}), (Rows{{5, 6}, {7, 8}}));
  EXPECT_EQ(read("body mass\n1\n", {"body mass"}), (Rows{{1}}));
  EXPECT_EQ(read("# x y\n1 2\n", {"y"}), (Rows{{2}}));
  EXPECT_EQ(read("x,y\nkg,m\n1,2\n", {"y"}), (Rows{{2}}));
  EXPECT_EQ(read("mass,2023\n1,2\n", {"2023", "mass"}), (Rows{{2, 1}}));
  EXPECT_EQ(read(",a,b\n0,5,6\n", {"2-"}), (Rows{{5, 6}}));
}

TEST_F(Text, RefusesColumnsThatItCannotFind) {
  const std::string file = saved("x,y,y\n1,2,3\n");
  EXPECT_THAT(refusal_of(file, {.columns = {"z"}}), HasSubstr("named \"z\"; the names are \"x\", \"y\", \"y\""));
  EXPECT_THAT(refusal_of(file, {.columns = {"y"}}), HasSubstr("2 columns are named \"y\""));
  for (const char* bad : {"0", "4", "3-2", "1-999999999999"})
    EXPECT_THAT(refusal_of(file, {.columns = {bad}}), HasSubstr("count from 1 to 3"));
  EXPECT_THAT(refusal_of(saved("id,2023\n1,2\n"), {.columns = {"2"}}), HasSubstr("mixes numbers and words"));
}

TEST_F(Text, ReadsInTheTypeAskedFor) {
  const Array whole = read_array(saved("9007199254740993,3.0,-2e3\n"), {.dtype = Dtype::i64});
  EXPECT_THAT(std::get<Buffer<std::int64_t>>(whole.values), ElementsAre(9007199254740993, 3, -2000));
  // Just above a tie between two floats: rounding to a double first would give 1.
  const Array single = read_array(saved("1.00000005960464477539062501\n"), {.dtype = Dtype::f32});
  EXPECT_THAT(std::get<Buffer<float>>(single.values), ElementsAre(std::nextafter(1.0F, 2.0F)));
  for (const char* bad : {"1,2.5", "1,nan", "1,9223372036854775808"}) {
    EXPECT_THAT(refusal_of(saved(bad), {.dtype = Dtype::i64}), HasSubstr("is not a whole number"));
  }
  EXPECT_THAT(refusal_of(saved("inf,1e39"), {.dtype = Dtype::f32}),
              HasSubstr("column 2: \"1e39\" is too large for f32"));
}

TEST_F(Text, ReadsAPipeOnStandardInput) {
  std::string text;
  for (int row = 0; row < 3000; ++row) text += "1,2\n";
  pipe_to_standard_input(text);
  EXPECT_EQ(rows_of(read_array("-")), Rows(3000, {1, 2}));
  pipe_to_standard_input("1,2\n3\n");
  EXPECT_THAT(refusal_of("-"), HasSubstr("standard input: line 2"));
}

}  // namespace
}  // namespace gridstride::io
