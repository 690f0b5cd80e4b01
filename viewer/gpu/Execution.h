// One Program with its inputs on the device, ready to be recorded once or many times.
#pragma once

#include "viewer/gpu/InputCache.h"
#include "viewer/gpu/ScratchBuffer.h"
#include "viewer/gpu/Slices.h"

namespace texel::gpu {

/// GPU times of one recording, complete once its commands are flushed.
struct Times {
  std::vector<PassTime> passes;
  double copies = 0;

  double total() const;
};

class Execution {
public:
  /// Plans the run, checks it against the device, and has the driver compile the kernels.
  Execution(std::shared_ptr<Context> context, const Program &program, const Inputs &inputs,
            FieldSettings fields, const Watch &watch);

  /// Gives the arguments their first contents, which every recording starts from.
  void load(const Inputs &inputs, const std::map<uint32_t, Resource> &resident, InputCache &cache,
            const Watch &watch);
  /// The same for a single recording: nothing is kept to start again from, and the inputs' bytes are freed
  /// unless the driver may yet cut a loop. Returns the bytes uploaded.
  uint64_t consume(Inputs &inputs, const std::map<uint32_t, Resource> &resident, const Watch &watch);
  /// For runs whose results nobody reads: takes over `other`'s memory for what both write, and leaves
  /// outputs uncleared.
  void shareScratch(const Execution &other);

  /// See `RunOptions::snapshotBytes`.
  void keepSnapshots(uint64_t bytes) { snapshotBytes_ = bytes; }

  /// May flush on the way. Stops early once a kernel has reported a failure.
  void record(Commands &commands, Times &times);
  /// After the flush. Leaves the times to the caller.
  RunResult result() const;
  KernelMessages messages() const;
  uint64_t bytesMoved() const;

private:
  static constexpr uint64_t kReportBytes = report::kWords * sizeof(uint32_t);

  struct Memref {
    /// For the view of a level, only what stands in for it in buffer mode.
    std::shared_ptr<Storage> storage;
    /// Whether other runs and threads may be reading `storage`.
    bool shared = false;
    /// What a written argument is copied from before each recording; null for zeros.
    std::shared_ptr<Storage> start;
    /// What the first launch that binds it wants.
    Form firstForm = Form::Buffer;
  };
  struct KernelState {
    std::shared_ptr<const Pipeline> pipeline;
    Pace pace;
    /// Those that `pipeline` was made with.
    Constants constants;
    std::shared_ptr<Buffer> spilled;
    /// By the names of the Parameters bindings.
    std::map<std::string, std::shared_ptr<Buffer>> blocks;
    std::shared_ptr<Buffer> report;
    /// The host's copy of `report`.
    std::shared_ptr<Buffer> reported;
    std::optional<ScratchBuffer> scratch;
    bool dispatched = false;

    std::span<const uint32_t> reportWords() const {
      return {reinterpret_cast<const uint32_t *>(reported->mapped), report::kWords};
    }
  };

  void prepareKernel(uint32_t index, uint64_t mostWorkgroups, const Watch &watch);
  void chooseFirstForms();
  std::shared_ptr<Storage> newStorage(const PlannedResource &resource) const;
  std::shared_ptr<Storage> residentStorage(const PlannedResource &resource, const Resource &given, Form form,
                                           const Watch &watch) const;
  void startFrom(size_t index, std::shared_ptr<Storage> contents);

  void restart(Commands &commands);
  void makeCurrent(Commands &commands, Memref &memref, Form form, Times &times);
  Descriptor bindArgument(Commands &commands, const Binding &binding, uint32_t index, Times &times);
  std::vector<Descriptor> bind(Commands &commands, const Step &step, const PackedFields &fields,
                               Times &times);
  void launch(Commands &commands, const Step &step, Times &times);
  void launchIndirectly(Commands &commands, const Step &step, Times &times);
  void launchInSlices(Commands &commands, const Step &step, Times &times);
  void compileByDispatch(Commands &commands, const Step &step, const std::function<void()> &dispatchNothing);
  void dispatchUntilDone(Commands &commands, const Step &step, const std::function<void()> &dispatch,
                         const TimeSink &sink);
  void copyMemref(Commands &commands, const Step &step, Times &times);
  void takeSnapshots(Commands &commands, const Step &step, size_t pass);
  // Levels.cpp
  Form holdSomehow(Commands &commands, Memref &memref, Times &times);
  std::shared_ptr<Buffer> stageLevel(Commands &commands, uint32_t view, Storage &chain, Times &times);
  void returnLevels(Commands &commands, const Step &step, Times &times);
  void copyOneLevel(Commands &commands, const Step &step, Times &times);

  void flushIfFull(Commands &commands);
  void flush(Commands &commands);
  void fetchReports(Commands &commands);

  std::shared_ptr<Context> context_;
  const Program &program_;
  FieldSettings fields_;
  Plan plan_;
  std::vector<Memref> memrefs_;
  std::vector<KernelState> kernels_;
  std::shared_ptr<Storage> probe_;
  /// The host's copy of the size of each indirect launch, by its place in the plan.
  std::shared_ptr<Buffer> launchSizes_;
  std::vector<LaunchSnapshot> snapshots_;
  uint64_t snapshotBytes_ = 0;
  bool consumed_ = false;
  bool scratch_ = false;
  bool failed_ = false;
};

} // namespace texel::gpu
