// texel-parallelize-reductions: see Passes.td.
#include "compiler/frontend/Calls.h"
#include "compiler/frontend/Names.h"
#include "compiler/host/HostCode.h"
#include "compiler/host/Intermediates.h"
#include "compiler/host/KernelRemarks.h"
#include "compiler/host/Passes.h"
#include "compiler/host/reductions/Reordered.h"
#include "compiler/host/reductions/Rows.h"
#include "compiler/host/reductions/Survey.h"
#include "compiler/passes/Launch.h"
#include "compiler/passes/State.h"

namespace texel {
namespace {

/// A first stage of fewer parts gains less than its launch costs.
constexpr uint32_t kLeastParts = 4;

class Parallelizer {
public:
  explicit Parallelizer(Draft &draft)
      : draft_(draft), kernel_(draft.function()), launches_(draft.launches()), host_(draft.host()),
        target_(targetOf(host_)), choices_(choicesForKernel(choicesOf(host_), draft.name())),
        mayStage_(mayAddStages(choices_)) {}

  void run() {
    Survey survey = surveyOf(draft_);
    grid_ = survey.grid;
    for (const SharedReduction &candidate : survey.reductions)
      consider(candidate);
    if (shared_.empty())
      return;
    std::optional<Layout> given = givenLayout();
    for (SharedReduction &shared : shared_)
      planStage(shared, given);
    Layout layout = given ? *given : lastLayout(survey.keepsLongLoop);
    if (layout.lanes() == 1)
      llvm::erase_if(shared_, [](const SharedReduction &shared) { return shared.parts == 0; });
    if (shared_.empty())
      return;

    for (size_t count = 1; count <= shared_.size(); ++count)
      if (shared_[count - 1].parts != 0)
        addFirstStage(ArrayRef(shared_).take_front(count));
    for (const SharedReduction &shared : shared_)
      announce(shared, layout);
    shareReductions(kernel_, shared_, layout);
    draft_.adopt();
    if (layout.lanes() > 1)
      for (DispatchOp launch : launches_)
        launch.setWorkgroup(SmallVector<int64_t>(layout.workgroup.begin(), layout.workgroup.end()));
  }

private:
  void consider(const SharedReduction &candidate) {
    const Combiner &combiner = candidate.reduction.combiner;
    if (std::optional<Chain> chain = combiner.orderedChain()) {
      noteOnKernel(draft_.original(), NoteTopic::Order, chain->ordered->getLoc(),
                   cat("this ", chain->kind == Kind::MUL ? "product" : "sum",
                       " keeps its order, so one invocation takes ",
                       candidate.profile.guessed ? "all its" : cat("its ", candidate.profile.turns),
                       " steps one after another, where ", mostSharers(candidate.profile, grid_, target_),
                       " could share them; allow another order with fastmath<reassoc> or --relaxed"));
    } else {
      bytes_ += combiner.bytes();
      shared_.push_back(candidate);
    }
  }

  /// The workgroup that the user fixed. A kernel that is coarsened cannot share anything.
  std::optional<Layout> givenLayout() const {
    std::optional<Dim3> size = choices_.workgroup;
    // An engine may count workgroups by the size that the source states.
    if (!size && !mayAddStages(choices_) && !grid_.runsOnce())
      size = draft_.statedWorkgroup();
    if (choices_.coarsen.value_or(Dim3{1, 1, 1}) != Dim3{1, 1, 1})
      return Layout{grid_.spare};
    if (!size)
      return std::nullopt;
    Layout layout{grid_.spare, *size, shared_.back().profile.alongRows || grid_.runsOnce()};
    bool fits = uint64_t{layout.invocations()} * bytes_ <= target_.limits.sharedBytes;
    return fits ? layout : Layout{grid_.spare};
  }

  void planStage(SharedReduction &shared, const std::optional<Layout> &given) {
    Layout layout = chooseLayout(shared.profile, grid_, bytes_, target_, false);
    uint32_t parts = chooseParts(shared.profile, grid_, layout);
    bool pays = parts >= kLeastParts || (given && given->lanes() * kLeastParts <= layout.lanes());
    // Any image may become a buffer.
    size_t buffers = llvm::count_if(
        kernel_.getArguments(), [](BlockArgument argument) { return isa<MemRefType>(argument.getType()); });
    ArrayRef<Type> types = shared.reduction.combiner.types();
    // Each workgroup of a later stage would have to repeat all of this one.
    mayStage_ &= !pays || buffers + types.size() <= target_.limits.storageBuffers;
    if (!mayStage_ || !pays || layout.lanes() == 1)
      return;
    shared.parts = parts;
    shared.firstPartial = kernel_.getNumArguments();
    for (Type type : types)
      addPartials(storedType(type), parts, shared.reduction.outer().getLoc());
  }

  void addPartials(Type element, uint32_t parts, Location location) {
    SmallVector<int64_t> shape(llvm::count(grid_.spare, false), ShapedType::kDynamic);
    shape.push_back(parts);
    auto type = MemRefType::get(shape, element);
    std::string name = partials_++ == 0 ? "partials" : cat("partials", partials_);
    appendArgument(kernel_, type, {NamedAttribute(attr::kName, StringAttr::get(type.getContext(), name))})
        .setLoc(location);
    for (DispatchOp launch : launches_) {
      Emitter emit(launch);
      SmallVector<Value> sizes;
      for (auto [extent, spare] : llvm::reverse(llvm::zip(draft_.gridOf(launch), grid_.spare)))
        if (!spare)
          sizes.push_back(emit.maxS(extent, emit.like(extent, 1)));
      emit.setLoc(location);
      auto memory = memref::AllocOp::create(emit, type, sizes);
      memory->setAttr(attr::kOverwritten, emit.getUnitAttr());
      nameMemref(memory, cat(draft_.name(), "_", name));
      launch.getArgumentsMutable().append(memory.getResult());
    }
  }

  /// It suits the reduction that has the most left to do.
  Layout lastLayout(bool keepsLongLoop) const {
    Profile most;
    for (const SharedReduction &shared : shared_)
      if (Profile left = shared.parts != 0 ? profileOfParts(shared.parts) : shared.profile;
          left.work > most.work)
        most = left;
    if (keepsLongLoop)
      most = besideLongLoop(most, grid_);
    return chooseLayout(most, grid_, bytes_, target_, true);
  }

  void addFirstStage(ArrayRef<SharedReduction> reductions) {
    const SharedReduction &staged = reductions.back();
    Layout layout = chooseLayout(staged.profile, grid_, bytes_, target_, false);
    IRMapping copies;
    auto stage = cast<func::FuncOp>(kernel_->clone(copies));
    stage.setName(draft_.name() + "_parts");
    SymbolRefAttr name = draft_.insertBeside(stage);
    SmallVector<SharedReduction, 1> copied(reductions);
    for (SharedReduction &shared : copied)
      shared.reduction = shared.reduction.in(copies);
    makeFirstStage(stage, copied, layout);
    passChoicesOn(stage.getName().str(), layout);

    unsigned axis = grid_.firstSpare();
    for (DispatchOp launch : launches_) {
      Emitter emit(launch);
      SmallVector<Value, 3> grid(draft_.gridOf(launch));
      grid[axis] = emit.like(grid[axis], int64_t{staged.parts} * layout.workgroup[axis]);
      DispatchOp::create(emit, name, launch.getArguments(), grid)
          .setWorkgroup(SmallVector<int64_t>(layout.workgroup.begin(), layout.workgroup.end()));
    }
    draft_.makePipeline();
  }

  /// A first stage reaches memory as its kernel does, but the flags for all kernels do not schedule it.
  void passChoicesOn(const std::string &stage, const Layout &layout) {
    Choices choices = choicesOf(host_);
    choices.workgroups.try_emplace(stage, layout.workgroup);
    choices.blocks.try_emplace(stage, Dim3{1, 1, 1});
    for (const auto &[key, mode] : choices_.modes)
      if (StringRef argument = key; argument.consume_front(draft_.name() + "."))
        choices.modes.try_emplace(cat(stage, ".", argument), mode);
    for (const auto &[key, slot] : choices_.bindings)
      if (StringRef argument = key; argument.consume_front(draft_.name() + "."))
        choices.bindings.try_emplace(cat(stage, ".", argument), slot);
    for (StringRef argument : choices_.uniform)
      if (argument.consume_front(draft_.name() + "."))
        choices.uniform.insert(cat(stage, ".", argument));
    setState<ChoicesAttr>(host_->getParentOfType<ModuleOp>(), std::move(choices));
  }

  void announce(const SharedReduction &shared, const Layout &layout) {
    if (shared.reduction.combiner.rounds())
      host_->setAttr(attr::kReorders, UnitAttr::get(host_.getContext()));
    noteOnKernel(draft_.original(), NoteTopic::Schedule, shared.reduction.outer().getLoc(),
                 shared.parts != 0
                     ? cat("a first stage reduces this in ", shared.parts, " parts for each result")
                     : cat(layout.lanes(), " invocations share each result of this reduction"));
  }

  Draft &draft_;
  func::FuncOp kernel_;
  ArrayRef<DispatchOp> launches_;
  func::FuncOp host_;
  const Target &target_;
  Choices choices_;
  bool mayStage_;
  GridShape grid_;
  SmallVector<SharedReduction, 1> shared_;
  uint32_t bytes_ = 0;
  unsigned partials_ = 0;
};

} // namespace

LogicalResult parallelizeReductions(ModuleOp module) {
  SymbolTableCollection symbols;
  llvm::MapVector<Operation *, SmallVector<DispatchOp>> launchesOf;
  for (DispatchOp launch : collect<DispatchOp>(hostOf(module)))
    launchesOf[calleeOf(launch, symbols)].push_back(launch);
  for (auto &[first, launches] : launchesOf) {
    auto kernel = cast<FunctionOpInterface>(first);
    if (!mayHoldReduction(kernel))
      continue;
    if (mayAddStages(choicesOf(module)) && !needsInvocations(kernel)) {
      Draft rows(kernel, launches);
      if (failed(rows.prepare()))
        return failure();
      if (makeGridOfRows(rows))
        kernel = rows.function();
    }
    Draft draft(kernel, launches);
    if (failed(draft.prepare()))
      return failure();
    Parallelizer(draft).run();
  }
  return success();
}

} // namespace texel
