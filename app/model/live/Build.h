// One variant, compiled for the studio, and one run of it.
#pragma once

#include "app/model/diff/Listings.h"
#include "app/model/editor/Document.h"
#include "app/model/jobs/Errand.h"

namespace texel {

/// All that a build depends on.
struct BuildOrder {
  Variant variant;
  /// With the values of specialised parameters only.
  InputSpec spec;
  /// Of the input files and the target's, so that a change to one is a new order.
  std::vector<FileStamp> stamps;
  /// Listed beside the SPIR-V.
  Language language = Language::Glsl;
  bool stages = false;
  std::optional<Probe> probe;
  /// As in CompileRequest.
  std::set<std::string> kept;
  std::set<std::string> namedElsewhere;
  /// Of the files that a shader includes.
  std::vector<FileStamp> includeStamps;
  /// As in Instruments. It is a third of the compile, so it waits until a run needs it.
  bool mayPause = false;
  bool operator==(const BuildOrder &) const = default;
};

struct Build {
  BuildOrder order;
  Description description;
  Program program;
  /// The same object for as long as the memrefs are the same. Its parameters are not current.
  std::shared_ptr<const ResolvedInputs> loaded;
  /// Less deeply indented than `program` has them.
  ProgramCode spirv;
  ProgramCode shader;
  /// For GLSL, the kernel that it becomes; else empty.
  ProgramCode imported;
  /// For each kernel: see Linking.h.
  std::vector<std::map<uint32_t, uint32_t>> inlinedLines;
  CompileRequest request;
  /// Why `order.probe` could not be taken; the rest is built without it.
  std::string probeError;
  double milliseconds = 0;
  Clock::time_point finished;

  const Signature &signature() const { return program.signature; }
  const Target &target() const { return request.target; }
};

/// Keeps the inputs of its last build, so that an edit loads no file again.
class Builder {
public:
  /// Throws Error.
  std::shared_ptr<const Build> build(Errand::Tools &tools, const BuildOrder &order);

private:
  struct InputKey {
    std::vector<Argument> arguments;
    InputSpec spec;
    std::vector<FileStamp> stamps;
    std::vector<SizeRule> sizeRules;
    bool operator==(const InputKey &) const = default;
  };

  void load(const Signature &signature, const BuildOrder &order, const Limits &limits);

  InputKey key_;
  std::shared_ptr<const ResolvedInputs> loaded_;
  std::shared_ptr<const Build> last_;
};

/// All that a run depends on.
struct RunOrder {
  std::shared_ptr<const Build> build;
  std::map<std::string, std::string> values;
  Feeds feeds;
  FieldSettings fields;
  /// What the frame before left.
  std::map<uint32_t, Resource> resident;

  bool operator==(const RunOrder &other) const;
  /// Gives each parameter its value.
  void setParameters(Inputs &inputs) const;
  /// Gives each sequence the frame's file, starting over at its end. Throws Error.
  void loadSequences(Inputs &inputs) const;
  /// All that the run starts from, on the host.
  Inputs hostInputs() const;
};

struct Outcome {
  RunOrder order;
  RunResult result;

  const Build &build() const { return *order.build; }
};

} // namespace texel
