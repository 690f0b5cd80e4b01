// Keeps code and pixels in step with the text, the choices and the inputs.
#pragma once

#include "app/model/diff/Explain.h"
#include "app/model/live/Build.h"
#include "app/model/stored/Project.h"

namespace texel {

/// What changed in the code from A to B.
struct BuildDiff {
  SourceMap sources;
  /// B's lines.
  std::vector<std::string> source;
  CodeComparison spirv;
  CodeComparison shader;
  ModuleDiff modules;
  std::vector<Explanation> explanations;
};

/// The newest results for one variant.
struct Side {
  /// The last good ones.
  std::shared_ptr<const Build> build;
  std::shared_ptr<const Outcome> outcome;
  /// Why the newest order has no build, and why the newest build has no outcome.
  std::vector<Diagnostic> buildErrors;
  std::vector<Diagnostic> runErrors;
  /// The text that `buildErrors` are about.
  std::string brokenText;
  /// Of the last run, also if it failed.
  KernelMessages messages;

  bool stale() const { return !buildErrors.empty() || !runErrors.empty(); }
};

/// A row of the table of variants.
struct KeptVariant {
  Variant variant;
  ParameterValues values;
  bool operator==(const KeptVariant &) const = default;
};

/// Set the public members and call `update`, which starts whatever they have made out of date. Nothing
/// here waits for a compile or a run.
class Session {
public:
  static constexpr uint32_t kDefaultLoopBudget = 50'000;

  Document document;
  InputSpec inputs;
  Choices choices;
  /// Variant A.
  std::optional<Variant> pinned;
  /// Its own parameters; unset, it follows B's.
  std::optional<ParameterValues> pinnedValues;
  std::vector<KeptVariant> kept;
  Language language = Language::Glsl;
  bool wantsStages = false;
  std::optional<Probe> probe;
  /// The intermediate that is looked at, which must then reach memory; else empty.
  std::string viewed;
  FieldSettings fields{kDefaultLoopBudget};
  /// In texels, with 1 while the button is down.
  std::array<double, 3> mouse{};
  bool playing = false;
  /// While set, the text compiles and does not run.
  bool held = false;

  explicit Session(Services &services);

  /// Starts afresh on another text.
  void open(const Project &project, std::string_view text);
  /// The same for one that has been edited before.
  void resume(const Project &project, Document edited);
  Project project() const;
  Variant variant() const { return {document.source(), choices}; }

  void update();
  /// Notices input files that were written anew.
  void checkInputFiles();
  /// Seconds until `update` has the next frame to play, if it has one.
  std::optional<double> secondsToNextFrame() const;

  void step();
  void rewind();
  void runAgain();
  /// Lets go of all that lay on a device that was lost. It does not run the same thing again.
  void forgetDevice();

  /// B is the one being edited.
  const Side &b() const { return b_.side; }
  const Side &a() const { return a_.side; }
  /// Null unless both are built.
  const std::shared_ptr<const BuildDiff> &diff() const { return diff_; }
  /// Errors, warnings and notes from every source, in that order of sources.
  std::vector<Diagnostic> problems() const;
  /// Whether it takes the time, the frame, a previous frame or a sequence.
  bool animated() const;
  bool takesMouse() const;
  uint32_t frame() const { return frame_; }
  bool compiling() const { return compiler_.busy(); }
  bool running() const { return runner_.busy(); }
  /// How many builds and outcomes of B have arrived.
  uint64_t buildCount() const { return buildCount_; }
  uint64_t runCount() const { return runCount_; }

private:
  /// What the workers keep from one job to the next.
  struct Workspace {
    /// The compile thread's.
    Builder builder;
    /// The run thread's, so that it copies no picture to change a parameter.
    std::shared_ptr<const ResolvedInputs> source;
    Inputs inputs;
    /// Whose files `inputs` has.
    uint32_t frame = 0;
  };
  struct Lane {
    Side side;
    std::optional<BuildOrder> buildOrder;
    RunOrder runOrder;
    std::map<uint32_t, Resource> resident;
    std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>();
  };
  /// A lane as a job has it.
  class LaneHandle {
  public:
    explicit LaneHandle(Lane &lane) : lane_(&lane), workspace_(lane.workspace) {}
    Workspace &workspace() const { return *workspace_; }
    /// As `Tools::report`, unless the lane has been emptied since the job was made.
    void report(Errand::Tools &tools, std::function<void(Lane &)> callback) const;

  private:
    Lane *lane_;
    std::shared_ptr<Workspace> workspace_;
  };

  std::vector<FileStamp> stampFiles(const Choices &variantChoices) const;
  std::vector<FileStamp> stampIncludes() const;
  const ParameterValues &valuesOf(const Lane &lane) const;
  BuildOrder orderFor(const Variant &variant, const Lane &lane) const;
  bool canTakeOverState() const;
  RunOrder runOrderFor(const Lane &lane) const;
  void startBuilds();
  void startRuns();
  /// These two run on the workers.
  std::shared_ptr<const Build> buildLane(Errand::Tools &tools, const LaneHandle &handle,
                                         const BuildOrder &order);
  void runLane(Errand::Tools &tools, const LaneHandle &handle, const RunOrder &order);
  void acceptBuild(Lane &lane, const std::shared_ptr<const Build> &build);
  void acceptOutcome(Lane &lane, const std::shared_ptr<const Outcome> &outcome);

  Lane b_;
  Lane a_;
  std::shared_ptr<const BuildDiff> diff_;
  uint32_t frame_ = 0;
  uint32_t stepsDue_ = 0;
  double seconds_ = 0;
  /// The mouse when its button was last down since the frame before, so that a short click counts.
  std::optional<std::array<double, 3>> press_;
  Clock::time_point lastFrame_;
  Clock::time_point compileStarted_;
  bool compileSuperseded_ = false;
  bool filesChanged_ = false;
  /// Whether builds need the code whose loops pause.
  bool loopsWereCut_ = false;
  uint64_t buildCount_ = 0;
  uint64_t runCount_ = 0;
  Errand compiler_;
  Errand runner_;
};

} // namespace texel
