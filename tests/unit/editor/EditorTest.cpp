#include "app/model/editor/Folds.h"
#include "app/model/editor/Highlight.h"
#include "app/model/editor/Linking.h"
#include "app/model/editor/TextEditor.h"
#include "app/model/live/Controls.h"

#include <gtest/gtest.h>
#include <random>

namespace texel {
namespace {

TextEditor editorWith(std::string_view text, Selection selection = {}) {
  TextEditor editor;
  editor.reset(text);
  editor.select(selection);
  return editor;
}

TEST(TextEditor, MovesAndDeletesByWholeCharacters) {
  TextEditor editor = editorWith("aé→😀\x80z");
  for (size_t byte : {1, 3, 6, 10, 11, 12}) {
    editor.move(Motion::Right, false);
    EXPECT_EQ(editor.cursor().byte, byte);
  }
  for (std::string_view left : {"aé→😀\x80", "aé→😀", "aé→", "aé", "a"}) {
    editor.erase(Motion::Left);
    EXPECT_EQ(editor.buffer().text(), left);
  }
}

TEST(TextEditor, KeepsItsColumnAcrossShortLinesAndTabs) {
  TextEditor editor = editorWith("abcdef\n\n\tééé", {{0, 5}, {0, 5}});
  editor.moveLines(1, false);
  editor.moveLines(1, false);
  EXPECT_EQ(editor.cursor(), (TextPosition{2, 3}));
}

TEST(TextEditor, IndentsAfterABraceAndOutdentsItsPartner) {
  TextEditor editor = editorWith("  if { // }", {{0, 11}, {0, 11}});
  editor.newLine();
  editor.type("x");
  editor.newLine();
  editor.type("}");
  EXPECT_EQ(editor.buffer().text(), "  if { // }\n    x\n  }");
}

TEST(TextEditor, CommentsLinesAtTheirCommonMargin) {
  TextEditor editor = editorWith("  a\n\n    b\nc", {{0, 0}, {3, 0}});
  editor.toggleComment();
  EXPECT_EQ(editor.buffer().text(), "  // a\n\n  //   b\nc");
  editor.toggleComment();
  EXPECT_EQ(editor.buffer().text(), "  a\n\n    b\nc");
}

TEST(TextEditor, UndoesAWordAtATime) {
  TextEditor editor;
  for (char typed : std::string_view("one two"))
    editor.type({&typed, 1});
  editor.undo();
  EXPECT_EQ(editor.buffer().text(), "one ");
  editor.redo();
  EXPECT_EQ(editor.buffer().text(), "one two");
}

TEST(TextEditor, PastesOtherLineEnds) {
  TextEditor editor;
  editor.insert("a\r\nb");
  EXPECT_EQ(editor.buffer().text(), "a\nb");
}

TEST(TextEditor, AnyEditsCanBeUndoneAndRedone) {
  const std::string original = "f {\n\té = [1, 2]\n  // x\n}\n";
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the same edits in every run
  TextEditor editor = editorWith(original);
  for (int round = 0; round < 3000; ++round) {
    auto place = [&] { return TextPosition{random() % (editor.buffer().lineCount() + 1), random() % 12}; };
    switch (random() % 12) {
    case 0:
      editor.select({place(), place()});
      break;
    case 1:
      editor.type(random() % 2 == 0 ? "}" : "é");
      break;
    case 2:
      editor.insert("a {\n b\n");
      break;
    case 3:
      editor.erase(static_cast<Motion>(random() % 6));
      break;
    case 4:
      editor.newLine();
      break;
    case 5:
      editor.indent();
      break;
    case 6:
      editor.outdent();
      break;
    case 7:
      editor.toggleComment();
      break;
    case 8:
      editor.shiftLines(random() % 2 == 0);
      break;
    case 9:
      editor.replaceAll({"b"}, "ü");
      break;
    case 10:
      editor.duplicateLines();
      break;
    default:
      editor.selectWord(place());
    }
    ASSERT_EQ(editor.buffer().clamp(editor.cursor()), editor.cursor());
  }
  std::string edited = editor.buffer().text();
  while (editor.buffer().canUndo())
    editor.undo();
  EXPECT_EQ(editor.buffer().text(), original);
  while (editor.buffer().canRedo())
    editor.redo();
  EXPECT_EQ(editor.buffer().text(), edited);
}

TEST(Search, HeedsCaseAndWords) {
  TextEditor editor = editorWith("%x %X %x2\n%x");
  EXPECT_EQ(findAll(editor.buffer(), {"%x"}).size(), 4U);
  EXPECT_EQ(editor.replaceAll({"%x", true, true}, "%xx"), 2U);
  EXPECT_EQ(editor.buffer().text(), "%xx %X %x2\n%xx");
  editor.findNext({"%xx"}, true);
  EXPECT_EQ(editor.selection().range(), (TextRange{{1, 0}, {1, 3}}));
}

TEST(Search, BracketsSkipArrowsStringsAndComments) {
  TextEditor editor = editorWith("map<(d) -> (d), \">\" // >\n>");
  auto pair = matchBracket(editor.buffer(), {0, 3}, Syntax::Mlir);
  ASSERT_TRUE(pair);
  EXPECT_EQ(pair->second, (TextPosition{1, 0}));
}

TEST(Highlight, TellsMlirTokensApart) {
  std::string_view line = "%a#1 = memref.load @f : memref<?x4xf32, #b> 1.0e-3 // c";
  std::map<std::string_view, TokenKind> kinds;
  for (const Token &token : tokenize(line, Syntax::Mlir))
    kinds[line.substr(token.begin, token.end - token.begin)] = token.kind;
  EXPECT_EQ(kinds.at("%a#1"), TokenKind::Value);
  EXPECT_EQ(kinds.at("memref.load"), TokenKind::Operation);
  EXPECT_EQ(kinds.at("f32"), TokenKind::Type);
  EXPECT_EQ(kinds.at("4"), TokenKind::Number);
  EXPECT_EQ(kinds.at("1.0e-3"), TokenKind::Number);
  EXPECT_EQ(kinds.at("// c"), TokenKind::Comment);
}

TEST(Folds, HideDeclarationsAndKeepCapabilities) {
  std::vector<Fold> folds = findBoilerplate("OpCapability Shader\nOpName %a\nOpName %b\n%v = OpTypeVoid\n"
                                            "%main = OpFunction %v\nOpLabel\nOpReturn\nOpFunctionEnd",
                                            Syntax::Spirv);
  EXPECT_EQ(folds, (std::vector<Fold>{{1, 4, "declarations"}}));
}

TEST(Linking, AnInlinedValueBelongsToTheStatementThatUsesIt) {
  Listing spirv{"%a = OpLoad %f %p\n%b = OpFNegate %f %a\n%c = OpLoad %f %q\nOpStore %r %c\nOpStore %p %b",
                {3, 4, 5, 5, 7}};
  Listing shader{"r = q;\np = -p;", {5, 7}};
  EXPECT_EQ(findInlinedLines(spirv, shader), (std::map<uint32_t, uint32_t>{{3, 7}, {4, 7}}));
}

TEST(Probe, FollowsItsValueAsLinesShift) {
  TextEditor editor = editorWith("%sum2 = a\n%sum = b");
  std::optional<Probe> probe = probeAt(editor.buffer(), {1, 2});
  ASSERT_EQ(probe, (Probe{"sum", 2}));
  editor.newLine();
  EXPECT_EQ(followProbe(*probe, editor.buffer()), (Probe{"sum", 3}));
}

} // namespace
} // namespace texel
