#include "app/cli/Terminal.h"
#include "app/model/stored/Examples.h"
#include "viewer/image/Patterns.h"

namespace texel::cli {
namespace {

constexpr Option kShow = {"--show", "NAME", "Print an example's source"};

void printAsJson() {
  JsonWriter json;
  json.value([&] {
    json.field("version", 1);
    json.objects("examples", examples(), [&](const Example &example) {
      json.field("name", example.name);
      json.field("title", example.title);
      json.field("summary", example.summary);
    });
    json.objects("patterns", patterns(), [&](const Pattern &pattern) {
      json.field("name", pattern.name);
      json.field("description", pattern.description);
    });
  });
  print(json.finish());
}

void printAsTable() {
  std::vector<std::vector<std::string>> rows;
  for (const Example &example : examples())
    rows.push_back({cat(kExamplePrefix, example.name), example.summary});
  rows.emplace_back();
  for (const Pattern &pattern : patterns())
    rows.push_back({cat(kPatternPrefix, pattern.name), std::string(pattern.description)});
  print(table(rows));
}

int run(const Invocation &invocation) {
  if (std::optional<std::string> name = invocation.value(kShow))
    print(loadSource(cat(name->starts_with(kExamplePrefix) ? "" : kExamplePrefix, *name)).text);
  else if (invocation.has(kJsonOption))
    printAsJson();
  else
    printAsTable();
  return kSuccess;
}

} // namespace

Command examplesCommand() {
  return {"examples",
          "lists the built-in kernels and pictures",
          "Lists the built-in examples, which every command takes in place of a file, and the built-in "
          "patterns, which --in takes.",
          FileUse::None,
          {kShow, kJsonOption},
          {"texel examples --show blur > blur.mlir"},
          run};
}

} // namespace texel::cli
