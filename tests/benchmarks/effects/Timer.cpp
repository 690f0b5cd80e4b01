// Keeps programs on a device for bench.py, which has them timed in turn with its peers.
//
// Each line of standard input is a request, and is answered by one of `ok` or `error`. Tabs part the words.
//   load FILE CHOICES OUTPUT NAME=INPUT...   runs once, and writes the bytes of `dst`; gives the launches
//   time WARM-UP-SECONDS                     gives the milliseconds of each program that is loaded
#include "app/model/variant/Variant.h"
#include "compiler/core/support/Files.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <utility>

namespace texel::bench {
namespace {

using Words = std::span<const std::string_view>;

class Timer {
public:
  explicit Timer(const std::string &device) : runner_(Device({device, true})) {}

  std::string answer(Words request) {
    if (request.size() >= 4 && request[0] == "load")
      return load(request.subspan(1));
    if (auto warmUp =
            request.size() == 2 && request[0] == "time" ? parseNumber<double>(request[1]) : std::nullopt)
      return time(*warmUp);
    throw Error("there is no such request");
  }

private:
  struct Version {
    Inputs inputs;
    Program program;
    /// What it only reads.
    std::map<uint32_t, Resource> resident;
  };

  std::string load(Words words) {
    InputSpec spec;
    for (std::string_view input : words.subspan(3))
      spec.files.insert(splitAssignment(input, "load", "NAME=FILE"));
    std::string path(words[0]);
    Prepared prepared = prepare({compiler_, runner_}, {{path, readFile(path)}, parseChoices(words[1])}, spec);
    Version version{.program =
                        compiler_.compile(requestFor(prepared, prepared.variant.choices, runner_.device()))};
    RunResult result = runner_.run(version.program, prepared.inputs);
    requireResult(result.messages);
    Contents output = result.arguments[argumentNamed(prepared.signature(), "dst", "load")].download();
    std::visit([&](const auto &held) { writeFile(std::string(words[2]), asText(held.bytes)); }, output);
    version.inputs = std::move(prepared.inputs);
    for (uint32_t i = 0; i < result.arguments.size(); ++i)
      if (result.arguments[i] && !prepared.signature().arguments[i].written) {
        version.resident[i] = result.arguments[i];
        std::visit([](auto &held) { held.bytes = Bytes(); }, version.inputs.arguments[i]);
      }
    versions_.push_back(std::move(version));
    return cat("\t", result.passes.size());
  }

  std::string time(double warmUp) {
    std::string samples;
    // Each runs many times in a row, as the peers do. What another left in the cache would count against it.
    for (const Version &version : versions_) {
      TimedRun run = {&version.program, &version.inputs, version.resident};
      TimingOptions options = {.warmUpSeconds = std::exchange(warmUp, 0.01), .seconds = 0.1, .maxRounds = 12};
      samples += cat("\t", join(runner_.time({&run, 1}, options)[0].samples, " "));
    }
    return samples;
  }

  CompilerProcess compiler_;
  Runner runner_;
  std::vector<Version> versions_;
};

} // namespace
} // namespace texel::bench

int main(int argc, char **argv) try {
  using namespace texel;
  CompilerProcess::setProgram(std::filesystem::read_symlink("/proc/self/exe").replace_filename("texel"));
  bench::Timer timer(argc > 1 ? argv[1] : "");
  for (std::string line; std::getline(std::cin, line);) {
    std::string answer;
    try {
      answer = "ok" + timer.answer(split(line, '\t'));
    } catch (const Error &error) {
      answer = cat("error\t", error.what());
      std::ranges::replace(answer, '\n', ' ');
    }
    std::cout << answer << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 2;
}
