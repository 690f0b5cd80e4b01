// Compiles and runs many kernels in one process, with one device. Each line of standard input is a case in
// JSON, and gets one line in reply: see cases.py.
#include "compiler/driver/Compiler.h"
#include "compiler/reference/Reference.h"
#include "compiler/target/Targets.h"
#include "viewer/gpu/Runner.h"
#include "viewer/image/Compare.h"
#include "viewer/image/Values.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <ctime>
#include <iostream>
#include <random>

namespace {

using namespace texel;
namespace json = llvm::json;

/// Any bits are a good texel, except in formats of floats, which get moderate finite values.
void fillRandomly(Image &image, uint32_t seed) {
  std::mt19937 random(seed);
  for (std::byte &byte : image.bytes)
    byte = static_cast<std::byte>(random());
  const FormatInfo &info = infoOf(image.format);
  if (info.numeric != Numeric::Float && info.numeric != Numeric::Ufloat)
    return;
  Image values = zeroImage(info.decoded, image.kind, image.shape, image.levels);
  auto number = [&] {
    return (static_cast<double>(random() % 4096) / 4096) - (info.depth || info.compressed ? 0 : 0.25);
  };
  for (uint32_t level = 0; level < image.levels; ++level) {
    Dim3 extent = extentOf(levelShape(image.shape, image.kind, level));
    for (uint32_t i = 0; i < extent[0] * extent[1] * extent[2]; ++i)
      storeTexel(values, {i % extent[0], i / extent[0] % extent[1], i / extent[0] / extent[1]},
                 {number(), number(), number(), number()}, level);
  }
  image = info.compressed ? compressImage(values, image.format) : values;
}

Contents contentsOf(const Argument &argument, const json::Object &input) {
  Shape shape;
  for (const json::Value &extent : *input.getArray("shape"))
    shape.push_back(*extent.getAsInteger());
  Array values = zeroArray(argument.element, shape);
  if (std::optional<llvm::StringRef> hex = input.getString("bytes")) {
    std::string bytes = llvm::fromHex(*hex);
    if (bytes.size() != values.bytes.size())
      throw Error(cat("the bytes of '", argument.name, "' do not suit its shape"));
    std::memcpy(values.bytes.data(), bytes.data(), bytes.size());
  }
  if (argument.kind != ArgumentKind::Image)
    return values;
  if (input.getString("bytes"))
    return imageOf(values, argument.format, argument.imageKind);
  Image image = zeroImage(argument.format, argument.imageKind, shape, input.getInteger("levels").value_or(1));
  if (std::optional<int64_t> seed = input.getInteger("seed"))
    fillRandomly(image, *seed);
  return image;
}

Array valuesIn(const Contents &contents, const Argument &argument) {
  const auto *image = std::get_if<Image>(&contents);
  return image ? valuesOf(*image, argument.element) : std::get<Array>(contents);
}

std::string said(const Error &error) {
  const Diagnostic &first = error.diagnostics().front();
  std::string text = cat(first.location.line, ": ", first.message);
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

class Comparer {
public:
  json::Object answer(const json::Object &request) {
    Source source = {"case.mlir", request.getString("source")->str()};
    if (!request.get("inputs")) {
      compileFor(source, parseChoices(*request.getString("flags")), {});
      return {};
    }
    Signature signature = describe(source, {}).signature;
    Inputs inputs;
    for (const json::Value &input : *request.getArray("inputs"))
      inputs.arguments.push_back(
          contentsOf(signature.arguments.at(inputs.arguments.size()), *input.getAsObject()));
    const json::Array &choices = *request.getArray("choices");
    ReferenceResult expected =
        runReference({source, {}, choices.empty() ? Target{} : runner().device().target(), inputs});
    for (const Finding &finding : expected.findings)
      if (finding.kind != FindingKind::OutOfRange)
        throw Error(finding.location, cat("the reference found ", finding.message));

    json::Object outputs;
    for (size_t i = 0; i < signature.arguments.size(); ++i)
      if (const Argument &argument = signature.arguments[i]; argument.written) {
        Bytes bytes = valuesIn(expected.arguments[i], argument).bytes;
        outputs[argument.name] = llvm::toHex({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
      }
    json::Array faults;
    json::Array fused;
    for (const json::Value &flags : choices) {
      try {
        Program program = compileFor(source, parseChoices(*flags.getAsString()), inputs);
        fused.push_back(
            std::ranges::any_of(program.kernels, [](const Kernel &kernel) { return !kernel.parts.empty(); }));
        faults.push_back(
            difference(signature, expected, runner().run(program, inputs), request.getObject("tolerances")));
      } catch (const Error &error) {
        faults.push_back(said(error));
      }
    }
    return json::Object{
        {"outputs", std::move(outputs)}, {"faults", std::move(faults)}, {"fused", std::move(fused)}};
  }

private:
  Runner &runner() {
    if (!runner_)
      runner_.emplace(Device({.allFeatures = true}));
    return *runner_;
  }

  Program compileFor(const Source &source, const Choices &choices, const Inputs &inputs) {
    std::string name = choices.target.empty() ? "desktop" : choices.target;
    if (!targets_.contains(name))
      targets_[name] = name == "device" ? runner().device().target() : targetNamed(name);
    CompileRequest request = {source, choices, withCapabilities(targets_[name], choices.capabilities)};
    for (const Contents &contents : inputs.arguments)
      request.facts.push_back(shapeOf(contents).empty() ? ArgumentFacts{Shape(), std::get<Array>(contents)}
                                                        : ArgumentFacts{shapeOf(contents)});
    return compile(request);
  }

  /// Empty if there is none. An argument with no tolerance must be equal.
  static std::string difference(const Signature &signature, const ReferenceResult &expected,
                                const RunResult &run, const json::Object *tolerances) {
    for (size_t i = 0; i < signature.arguments.size(); ++i) {
      const Argument &argument = signature.arguments[i];
      if (!argument.written)
        continue;
      Contents got = run.arguments[i].download();
      Comparison comparison = compareContents(
          expected.arguments[i], got, {.tolerance = tolerances->getNumber(argument.name).value_or(0)});
      if (comparison.same())
        continue;
      auto element = [&](const Contents &contents) {
        Array values = valuesIn(contents, argument);
        std::vector<std::string> lanes(argument.element.lanes);
        for (size_t lane = 0; lane < lanes.size(); ++lane)
          lanes[lane] = laneToString(argument.element,
                                     laneBits(values, (comparison.worst.value_or(0) * lanes.size()) + lane));
        return join(lanes, ", ");
      };
      return cat("differs: ", comparison.mismatch, comparison.differing, " of '", argument.name,
                 "'; element ", comparison.worst.value_or(0), " is ", element(got), " and should be ",
                 element(expected.arguments[i]));
    }
    return "";
  }

  std::optional<Runner> runner_;
  std::map<std::string, Target> targets_;
};

} // namespace

int main() try {
  Comparer comparer;
  for (std::string line; std::getline(std::cin, line);) {
    json::Value request = llvm::cantFail(json::parse(line));
    std::clock_t start = std::clock();
    json::Object reply;
    try {
      reply = comparer.answer(*request.getAsObject());
    } catch (const Error &error) {
      reply["error"] = said(error);
    }
    reply["seconds"] = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    (llvm::outs() << json::Value(std::move(reply)) << "\n").flush();
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << "\n";
  return 1;
}
