// Runs Code. Machine.cpp computes, Accesses.cpp touches memory, Launches.cpp runs grids, and
// Collectives.cpp lets the invocations of a workgroup meet.
#pragma once

#include "compiler/reference/machine/Latitude.h"
#include "compiler/reference/machine/Tracer.h"

namespace texel::reference {

struct RunOptions {
  uint32_t subgroupSize = 32;
  /// These two limit an entry that is a kernel with no atomics: to a sample of about this many invocations (0
  /// for all), or to the workgroup of this one.
  uint64_t maxInvocations = 0;
  std::optional<Dim3> onlyAround;
  Tracer *tracer = nullptr;
  Latitude *latitude = nullptr;
};

class Machine {
public:
  Machine(const Code &code, RunOptions options) : code_(code), options_(options) {}

  /// Runs the entry, once.
  ReferenceResult run(const Inputs &inputs);

private:
  struct Invocation {
    const Routine *routine = nullptr;
    std::vector<Datum> data;
    std::vector<ViewPointer> views;
    /// Once it has stopped, at a Stop or at an instruction that waits.
    uint32_t next = 0;
    Dim3 id = {0, 0, 0};
    /// Its place in the workgroup.
    uint32_t local = 0;
    bool inGrid = true;
    bool traced = false;

    const Instruction &stoppedAt() const { return routine->instructions[next]; }
  };
  using Party = std::vector<Invocation *>;

  // Machine.cpp
  /// Runs until the invocation ends or must wait.
  void execute(Invocation &self);
  void computeLanes(Invocation &self, const Instruction &op);
  bool startLoop(Invocation &self, const Instruction &op);
  void print(Invocation &self, const Instruction &op);
  void find(const Invocation &self, FindingKind kind, uint32_t site,
            const std::function<std::string()> &message);
  /// Reports a value that decides something, if it is poison.
  const Datum &defined(const Invocation &self, Register value, const Instruction &user) {
    const Datum &datum = self.data[value];
    if (datum.poison.lanes != 0)
      reportPoison(self, datum.poison, user.site);
    return datum;
  }
  void reportPoison(const Invocation &self, Poison poison, uint32_t user);

  // Accesses.cpp
  void readIndices(const Invocation &self, const Instruction &op);
  /// These two take the indices from `locator_`.
  Datum load(const Invocation &self, const Instruction &op, const View &view, int64_t level);
  void store(const Invocation &self, const Instruction &op, const View &view, const Datum &value);
  void touch(const Invocation &self, const Instruction &op, Memory &memory, Place place, Touch touch);
  void noteMiss(const Invocation &self, const Instruction &op, std::string_view outcome);
  void copy(const Invocation &self, const Instruction &op);
  void copyElements(const Invocation &self, const Instruction &op, const View &from, const View &to);
  Datum dimension(const Invocation &self, const Instruction &op);
  void allocate(Invocation &self, const Instruction &op);
  ViewPointer variable(uint32_t number);
  Datum lookUp(const Invocation &self, const Instruction &op);

  // Views.cpp
  ViewPointer makeView(const Invocation &self, const Instruction &op);
  ViewPointer levelView(const Invocation &self, const Instruction &op);
  /// These take the number of an element of a view that a Pun made.
  Datum loadPunned(const Invocation &self, const Instruction &op, const Pun &pun, size_t element);
  void storePunned(const Invocation &self, const Instruction &op, const Pun &pun, size_t element,
                   const Datum &value);

  // Launches.cpp
  static Invocation invocationOf(const Routine &routine);
  void bindFixedMemory(Invocation &self) const;
  void bindInputs(Invocation &entry, const Inputs &inputs) const;
  void launchFromHost(const Invocation &host, const Instruction &op);
  void launch(const Invocation &prototype, std::optional<Dim3> grid, std::optional<Dim3> workgroup);
  std::vector<uint64_t> chooseWorkgroups() const;
  void runWorkgroup(std::vector<Invocation> &members, uint64_t index);
  void beginPass(const std::string &kernel, const SourceLocation &location);
  void beginPoint(Invocation &self, const Instruction &op);
  void endPass();
  uint32_t builtin(const Invocation &self, const Instruction &op) const;

  // Collectives.cpp
  void runTogether(std::vector<Invocation> &members);
  /// Of those that wait, the ones that are least far on.
  static Party earliest(std::span<Invocation> members);
  void meetInSubgroup(const Party &party);
  void meetInWorkgroup(const Party &party, std::span<const Invocation> members);

  const Code &code_;
  RunOptions options_;
  Log log_;
  Locator locator_;
  std::map<uint32_t, ViewPointer> variables_;
  RaceClock clock_;
  uint32_t launches_ = 0;
  bool inPass_ = false;
  bool checkRaces_ = false;
  uint64_t workgroupsRun_ = 0;
  uint64_t workgroupsInAll_ = 0;

  // The launch in progress.
  Dim3 grid_ = {1, 1, 1};
  Dim3 workgroupSize_ = {1, 1, 1};
  Dim3 workgroupCount_ = {1, 1, 1};
  Dim3 workgroup_ = {0, 0, 0};
  std::vector<Datum> published_;
};

inline Datum indexDatum(int64_t value) { return {{static_cast<uint32_t>(value)}}; }

} // namespace texel::reference
