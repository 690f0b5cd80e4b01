#include "app/cli/Destinations.h"
#include "app/cli/RunOutput.h"
#include "app/cli/Session.h"
#include "app/cli/Watchdog.h"
#include "app/model/export/Interface.h"
#include "compiler/core/program/Encodings.h"
#include "compiler/core/program/Printing.h"
#include "viewer/image/Save.h"

#include <algorithm>

namespace texel::cli {
namespace {

constexpr Option kOut = {
    "--out", "NAME=FILE",
    "Write an argument, or a pipeline's intermediate, as .png, .jpg, .exr, .ktx2, .dds or .npy"};
constexpr Option kPrint = {"--print", "NAME", "Print an argument's values"};
constexpr Option kDevice = {"--device", "N|NAME|reference",
                            "A device of `texel devices`, or the reference interpreter"};
constexpr Option kFrames = {
    "--frames", "N",
    "Run N frames, 60 to the second. An --out whose name has %04d or #### gets every "
    "frame; any other gets the last. The default is 1, or all that a numbered input has"};
constexpr Option kTimeout = {
    "--timeout", "SECONDS",
    "Give up when the frames have taken this long (default: 60 for each; 0 for never)"};
constexpr Option kBench = {"--bench", "", "Time the run repeatedly, and print the median and the GB/s"};
constexpr Option kProbe = {"--probe", "VALUE[:LINE]=FILE",
                           "Write what an SSA value holds in each invocation"};
constexpr Option kIteration = {"--iteration", "N",
                               "Which execution of a probed value to keep, from 0 (default: the last)"};
constexpr Option kTrace = {"--trace", "[NAME=]X,Y[,Z]",
                           "Show each step of the invocation that wrote a pixel"};
constexpr Option kPass = {
    "--pass", "N", "Which launch of a pipeline to trace, from 0 (default: the last to write the pixel)"};

constexpr uint32_t kClaimedFrames = 10'000;

using Clock = std::chrono::steady_clock;
using Assignments = std::vector<std::pair<std::string, std::string>>;

Assignments assignmentsOf(const Invocation &invocation, const Option &option) {
  Assignments assignments;
  for (const std::string &text : invocation.values(option))
    assignments.push_back(splitAssignment(text, option.name, option.value));
  return assignments;
}

Probe parseProbe(const std::string &text) {
  size_t colon = text.find(':');
  std::optional<uint32_t> line =
      colon == std::string::npos ? 0 : parseNumber<uint32_t>(text.substr(colon + 1));
  if (!line)
    throw Error(cat("--probe: '", text, "' is not a value; write its name, or NAME:LINE as in sum:12"));
  return {text.substr(0, colon), *line};
}

class Run {
public:
  explicit Run(const Invocation &invocation)
      : invocation_(invocation), outputs_(assignmentsOf(invocation, kOut)),
        probes_(assignmentsOf(invocation, kProbe)), frames_(invocation.count(kFrames, 1).value_or(1)),
        timeout_(invocation.number(kTimeout)),
        iteration_(invocation.count(kIteration).value_or(kLastIteration)) {
    for (const std::string &name : invocation.values(kPrint))
      printed_.push_back(name.substr(name.starts_with('%')));
    if (std::optional<std::string> text = invocation.value(kTrace)) {
      traceRequest_ = parseTracePoint(*text);
      traceRequest_->launch = invocation.count(kPass);
    }
  }

  int execute() {
    // A trace needs no run of the whole grid, which may be just what fails.
    bool onlyTrace = traceRequest_ && frames_ == 1 && outputs_.empty() && printed_.empty() && !needsDevice();
    start(onlyTrace || invocation_.value(kDevice) == "reference");
    if (!onlyTrace)
      runFrames();
    for (const auto &[value, path] : probes_)
      save(path, watched([&, &value = value] {
             return onDevice_->probe(parseProbe(value), iteration_, stepTimeout());
           }));
    if (invocation_.has(kBench))
      timing_ = onDevice_->time(stepTimeout());
    if (traceRequest_)
      runTrace(onlyTrace ? prepared_.inputs : engine_->lastInputs());

    if (invocation_.has(kJsonOption))
      printAsJson();
    else
      printAsText(onlyTrace);
    return kSuccess;
  }

private:
  bool needsDevice() const { return invocation_.has(kBench) || !probes_.empty(); }
  bool needsInputsLater() const {
    return needsDevice() || traceRequest_ ||
           std::ranges::any_of(signature().arguments,
                               [](const Argument &each) { return each.encodes.has_value(); });
  }
  const Contents *compressed() const {
    std::optional<uint32_t> index = compressedInput(signature());
    return index ? &prepared_.inputs.arguments[*index] : nullptr;
  }
  double stepTimeout() const { return timeout_.value_or(kDefaultTimeoutSeconds); }
  const Signature &signature() const { return prepared_.signature(); }

  void start(bool onReference) {
    if (onReference && needsDevice())
      throw Error(
          "--bench and --probe need a Vulkan device; leave out --device reference, or use --trace X,Y");
    ResolveOptions options{.outputs = printed_};
    for (const auto &[name, path] : outputs_)
      options.outputs.push_back(name);
    if (!onReference)
      options.limits =
          device_.emplace(DeviceOptions{invocation_.value(kDevice).value_or("")}).target().limits;
    prepared_ =
        prepare(compiler_, {invocation_.source(), invocation_.choices()}, invocation_.inputs(), options);
    say(prepared_.notes, invocation_);
    frames_ = framesToRun(prepared_, traceRequest_ ? frames_ : invocation_.count(kFrames, 1));
    if (onReference) {
      engine_ = std::make_unique<ReferenceEngine>(compiler_, prepared_, referenceTarget());
      reportResultChanges(invocation_.choices());
      say(prepared_.description.warnings, invocation_);
    } else {
      auto engine = std::make_unique<DeviceEngine>(compiler_, prepared_, *device_, options.outputs);
      onDevice_ = engine.get();
      engine_ = std::move(engine);
    }
    for (const std::string &name : printed_)
      engine_->describe(name, kPrint.name);
    for (const auto &[name, path] : outputs_)
      checkSavePath(path, engine_->describe(name, kOut.name));
    claimFiles();
    if (onDevice_)
      reportNotes(onDevice_->program(), invocation_);
  }

  /// The inputs that the output `name` carries on: its own, if the kernel writes it, and its frame before.
  std::set<std::string> inputsUpdatedBy(const std::string &name) const {
    std::optional<uint32_t> output = findArgument(signature(), name);
    std::set<std::string> updated;
    for (const auto &[input, file] : invocation_.inputs().files)
      if (std::optional<uint32_t> index = findArgument(signature(), input); index && output)
        if (const Argument &argument = signature().arguments[*index];
            (index == output && argument.written) || argument.previousOf == output)
          updated.insert(input);
    return updated;
  }

  void claimFiles() {
    for (const auto &[name, path] : outputs_) {
      sequences_.push_back(FrameNames::in(path));
      if (sequences_.back() && !invocation_.has(kFrames) && prepared_.sequences.empty()) {
        sequences_.back().reset();
        say({{Severity::Note, {}, cat("without --frames, '", path, "' is taken as it is, and not numbered")}},
            invocation_);
      }
      if (!sequences_.back())
        destinations_.claim(cat("--out ", name), path, inputsUpdatedBy(name));
    }
    for (const auto &[value, path] : probes_)
      destinations_.claim(cat("--probe ", value), path);
    claimFramesFrom(0);
  }

  /// A batch at a time, since a run that only its timeout ends may ask for billions.
  void claimFramesFrom(uint32_t first) {
    for (size_t i = 0; i < outputs_.size(); ++i)
      for (uint32_t frame = first; sequences_[i] && frame < frames_ && frame - first < kClaimedFrames;
           ++frame)
        destinations_.claim(cat("--out ", outputs_[i].first), sequences_[i]->of(frame));
  }

  /// Of a target, the reference takes only the size of a subgroup, so it can do without a driver.
  Target referenceTarget() const {
    return resolveTarget(invocation_.choices(), prepared_.description, kDeviceTarget, [&] {
      if (device_)
        return device_->target();
      try {
        std::string selector = invocation_.value(kDevice).value_or("");
        if (signature().observesWorkgroup || signature().isPipeline)
          return Device({selector == "reference" ? "" : selector}).target();
      } catch (const Error &) {
        say({{Severity::Note, {}, "there is no Vulkan device, so subgroups have the desktop target's size"}},
            invocation_);
      }
      return resolveTarget({}, {}, kDesktopTarget, {});
    });
  }

  Diagnostic timedOut() const {
    return {Severity::Error, signature().location,
            cat("the run took over ", stepTimeout(), " s; look for an endless loop, or raise --timeout")};
  }

  template <class Step> std::invoke_result_t<Step> watched(Step step) const {
    Watchdog watchdog(stepTimeout(), timedOut());
    return step();
  }

  void runFrames() {
    double spent = 0;
    for (uint32_t frame = 0; frame < frames_; ++frame) {
      bool isLast = frame + 1 == frames_;
      if (timeout_ > 0 && spent > *timeout_)
        throw Error(std::vector{timedOut()});
      goToFrame(prepared_, frame);
      Clock::time_point started = Clock::now();
      FrameReport report =
          watched([&] { return engine_->runFrame(stepTimeout(), isLast && !needsInputsLater()); });
      spent += std::chrono::duration<double>(Clock::now() - started).count();
      readPrints();
      absorb(std::move(report), frame);
      if (frame != 0 && frame % kClaimedFrames == 0)
        claimFramesFrom(frame);
      for (size_t i = 0; i < outputs_.size(); ++i)
        if (sequences_[i] || isLast)
          save(sequences_[i] ? sequences_[i]->of(frame) : outputs_[i].second,
               engine_->fetch(outputs_[i].first));
    }
    printKernelMessages();
    for (const Argument &argument : signature().arguments)
      if (argument.encodes && compressed())
        encodings_.push_back(measureEncoding(engine_->fetch(argument.name), signature(), *compressed()));
  }

  void readPrints() {
    Printout printout = readPrintout(
        signature(), [&](uint32_t log) { return engine_->fetch(signature().arguments[log].name).contents; });
    if (invocation_.has(kJsonOption))
      printout_ += printout.text;
    else
      print(printout.text);
    if (printout.truncated)
      sayOne(
          {Severity::Warning, signature().location,
           "the program printed more than a run keeps, and the rest is lost; return large values, and keep "
           "them with --out"});
  }

  /// Keeps the cap on messages over all frames, and says each finding once.
  void absorb(FrameReport report, uint32_t frame) {
    total_.milliseconds += report.milliseconds;
    total_.submitMilliseconds += report.submitMilliseconds;
    total_.waitMilliseconds += report.waitMilliseconds;
    total_.passes = std::move(report.passes);
    KernelMessages &kept = total_.messages;
    size_t room = std::min(report.messages.messages.size(), report::kMaxRecords - kept.messages.size());
    kept.messages.insert(kept.messages.end(), report.messages.messages.begin(),
                         report.messages.messages.begin() + static_cast<ptrdiff_t>(room));
    kept.dropped += report.messages.dropped + report.messages.messages.size() - room;
    for (const Finding &finding : report.findings)
      sayOnce(finding);
    if (std::optional<Diagnostic> failure = failureOf(report.messages)) {
      printKernelMessages();
      failure->message += frames_ > 1 ? cat(" (frame ", frame, ")") : "";
      throw Error(std::vector{*failure});
    }
  }

  void sayOnce(const Finding &finding) {
    if (std::any_of(total_.findings.begin(), total_.findings.end(), [&](const Finding &earlier) {
          return earlier.kind == finding.kind && earlier.location == finding.location;
        }))
      return;
    total_.findings.push_back(finding);
    Diagnostic diagnostic = toDiagnostic(finding);
    diagnostic.severity = std::min(diagnostic.severity, Severity::Warning);
    say({diagnostic}, invocation_);
  }

  void printKernelMessages() const {
    if (!invocation_.has(kJsonOption))
      printMessages(total_.messages);
  }

  void save(const std::string &path, const Named &named) {
    for (const std::string &warning : named.argument.encodes
                                          ? saveEncoded(path, named.contents, named.argument, compressed())
                                          : saveFile(path, named.contents, named.argument))
      // A sequence would repeat it for every frame.
      if (warned_.insert(named.argument.name).second || frames_ == 1)
        sayOne({Severity::Warning, {}, warning});
    written_.emplace_back(named.argument.name, path);
  }

  void runTrace(Inputs inputs) {
    traceRequest_->run = {invocation_.source(), prepared_.variant.choices, referenceTarget(),
                          std::move(inputs)};
    trace_ = compiler_.trace(*traceRequest_, stepTimeout());
    for (const Finding &finding : trace_->findings)
      sayOnce(finding);
    if (std::optional<Diagnostic> failure = failureOf(trace_->messages))
      sayOne({Severity::Warning, failure->location, failure->message}, &invocation_.source());
  }

  const std::string &kernelName(const PassTime &pass) const {
    return onDevice_->program().kernels[pass.kernel].signature.name;
  }

  void printBench() const {
    print(cat("@", signature().name, " on ", engine_->name(), ": ", summarize(*timing_), ", ",
              briefly(timing_->gigabytesPerSecond()), " GB/s (median of ", timing_->samples.size(),
              " runs)\n"));
    if (timing_->passes.size() < 2)
      return;
    std::vector<std::vector<std::string>> rows;
    for (const PassTime &pass : timing_->passes)
      rows.push_back({"@" + kernelName(pass), cat("line ", pass.location.line), toString(pass.grid),
                      briefly(pass.milliseconds) + " ms"});
    print(table(rows, "  "));
  }

  void printAsText(bool onlyTrace) const {
    for (const std::string &name : printed_)
      printValues(engine_->fetch(name));
    for (const EncodingReport &encoding : encodings_)
      if (!invocation_.has(kQuietOption))
        printEncoding(encoding);
    if (timing_)
      printBench();
    if (trace_)
      printTrace(*trace_, traceRequest_->element, invocation_.source());
    if (onlyTrace || timing_ || invocation_.has(kQuietOption))
      return;
    if (onDevice_ && signature().isRunnerMain && signature().prints.empty() && printed_.empty() &&
        written_.empty())
      printRunnerTimes(total_);
    std::string kept = written_.size() == 1 ? "; wrote " + written_.front().second
                       : !written_.empty()  ? cat("; wrote ", written_.size(), " files")
                       : !printed_.empty() || !signature().prints.empty()
                           ? ""
                           : "; --out NAME=FILE keeps a result";
    printToError(cat("ran @", signature().name, frames_ > 1 ? cat(" for ", frames_, " frames") : "", " on ",
                     engine_->name(), onDevice_ ? cat(" in ", briefly(total_.milliseconds), " ms") : "", kept,
                     "\n"));
  }

  void writePasses(JsonWriter &json, const std::vector<PassTime> &passes) const {
    json.objects("passes", passes, [&](const PassTime &pass) {
      json.field("kernel", kernelName(pass));
      json.field("line", pass.location.line);
      json.field("grid", pass.grid);
      json.field("gpu_ms", pass.milliseconds);
    });
  }

  void writeDeviceFields(JsonWriter &json) const {
    json.field("target", onDevice_->target().name);
    json.field("gpu_ms", total_.milliseconds);
    writePasses(json, total_.passes);
    json.objects("kernels", onDevice_->program().kernels, [&](const Kernel &kernel) {
      json.field("name", kernel.signature.name);
      json.field("workgroup", kernel.shader.workgroup);
      json.field("block", kernel.shader.block);
      json.field("modes", [&] {
        for (const ImageDecision &image : kernel.images)
          json.field(kernel.signature.arguments[image.argument].name, image.mode);
      });
      writeNotes(json, kernel.notes);
    });
    if (timing_)
      json.field("bench", [&] {
        writeTiming(json, *timing_);
        writePasses(json, timing_->passes);
      });
  }

  void printAsJson() const {
    std::map<std::string, Array> values;
    for (const std::string &name : printed_)
      values[name] = valuesOf(engine_->fetch(name));
    JsonWriter json;
    json.value([&] {
      json.field("version", 1);
      json.field("name", signature().name);
      json.field("device", onDevice_ ? engine_->name() : "reference");
      json.field("frames", frames_);
      json.field("result_changes", resultChanges(invocation_.choices()));
      if (onDevice_)
        writeDeviceFields(json);
      json.objects("files", written_, [&](const auto &file) {
        json.field("name", file.first);
        json.field("path", file.second);
      });
      writeEncodings(json, encodings_);
      writeFindings(json, total_.findings);
      writeMessages(json, total_.messages);
      json.field("printed", printout_);
      json.field("values", [&] {
        for (const auto &[name, array] : values)
          json.values(name, array);
      });
      if (trace_)
        json.field("trace", [&] { writeTrace(json, *trace_); });
    });
    print(json.finish());
  }

  const Invocation &invocation_;
  Assignments outputs_;
  Assignments probes_;
  std::vector<std::string> printed_;
  uint32_t frames_;
  std::optional<double> timeout_;
  uint32_t iteration_;
  std::optional<TraceRequest> traceRequest_;

  Destinations destinations_{invocation_};
  /// For each of `outputs_` that gets every frame, its names.
  std::vector<std::optional<FrameNames>> sequences_;

  CompilerProcess compiler_;
  std::optional<Device> device_;
  Prepared prepared_;
  std::unique_ptr<Engine> engine_;
  /// `engine_`, unless that is the reference.
  DeviceEngine *onDevice_ = nullptr;

  FrameReport total_;
  /// For the JSON.
  std::string printout_;
  Assignments written_;
  std::set<std::string> warned_;
  std::vector<EncodingReport> encodings_;
  std::optional<Timing> timing_;
  std::optional<Trace> trace_;
};

} // namespace

Command runCommand() {
  return {
      "run",
      "runs a kernel or a pipeline with no window",
      "Runs a kernel or a pipeline on the best Vulkan device, which is lavapipe where there is no GPU. An "
      "argument that is only read needs --in; one that is written starts as zero unless it has one.",
      FileUse::Required,
      {kOut, kPrint, kDevice, kFrames, kTimeout, kBench, kProbe, kIteration, kTrace, kPass, kJsonOption,
       kQuietOption, kVerboseOption},
      {"texel run blur.mlir --in src=photo.jpg --set sigma=1.5 --out dst=blurred.png",
       "texel run example:life --frames 100 --out dst=life-%03d.png",
       "texel run blur.mlir --in src=photo.jpg --trace 120,80"},
      [](const Invocation &invocation) { return Run(invocation).execute(); }};
}

} // namespace texel::cli
