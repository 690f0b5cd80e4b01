// Raises one function. It runs through the statements with the current value of every variable, so variables
// become SSA values, and branches and loops get results for those that they change. It passes on all that
// might be needed; Tidy.h then removes what is not.
#pragma once

#include "compiler/import/Builder.h"
#include "compiler/import/raise/Resources.h"
#include "compiler/import/spirv/Structure.h"

#include <cmath>
#include <utility>

namespace texel::importer {

/// An image with its sampler, or either alone.
struct Handle {
  Id image = 0;
  Id sampler = 0;
  /// Which of an array of images.
  Value *element = nullptr;
};

/// A function, raised for the images that it is given.
struct Helper {
  Routine *routine = nullptr;
  /// The arguments that it changes; their new values follow what it returns.
  std::vector<size_t> changed;
};

/// What all functions of a shader share.
struct Raising {
  const Module &module;
  const Types &types;
  const Survey &survey;
  Resources &resources;
  Draft &draft;
  Dim3 workgroup;
  /// The source's names for constants.
  const InitialValues &constants;
  /// What the kernel passes to every helper.
  std::vector<Id> globals{};
  std::map<std::vector<int64_t>, Helper> helpers{};
  std::vector<Refusal> warnings{};
  uint64_t sharedBytes = 0;
  /// Whether floats have GLSL's freedom.
  bool contracts = true;
};

/// What holds a leaf of an invocation's own variable: a short array is a vector, and a long one a memref.
Type holderOf(const Leaf &leaf);

class Raiser {
public:
  Raiser(Raising &raising, Routine &routine)
      : raising_(raising), module_(raising.module), types_(raising.types), survey_(raising.survey),
        routine_(routine), build_(raising.draft, routine, raising.workgroup) {}

  void raiseKernel(Id function);

private:
  /// What holds leaves: an id's value or a variable's contents; or one of these, with a number.
  using Slot = uint64_t;
  enum class Hidden : uint8_t { Incoming = 1, Running, Returned };
  static Slot slotOf(Hidden kind, uint32_t number = 0) {
    return (Slot{static_cast<uint8_t>(kind)} << 32U) | number;
  }
  using Frame = std::map<Slot, Values>;

  // Values.cpp
  const Values *lookUp(Slot slot) const;
  void set(Slot slot, Values values) { frames_.back()[slot] = std::move(values); }
  Values leavesOf(Id id);
  Value *valueOf(Id id);
  Values constantOf(const Instruction &constant);
  Values zerosOf(Id type);
  Values construct(Id type, std::span<const Id> parts);
  std::string nameOf(Slot slot, size_t leaf) const;
  void giveName(Value *value, const std::string &name);
  void raiseSpecialisations();
  void raise(const Instruction &instruction);
  std::optional<Values> raiseComposite(const Instruction &instruction);

  // Control.cpp
  struct Arm {
    Block *block;
    Frame frame;
  };
  void raise(std::span<const Statement> statements);
  void raise(const Statement &statement);
  void raiseEdge(const Statement &edge);
  Arm inArm(const std::function<void()> &body);
  bool outlivesItsBlock(Slot slot) const;
  void branch(Value *condition, Arm whenTrue, Arm whenFalse);
  void join(Op choice, std::vector<Arm> arms);
  void raiseSwitch(const Statement &choice);
  void findAssigned(const Statements &statements, std::set<Slot> &slots) const;
  void raiseLoop(const Statement &loop);

  // CountedLoops.cpp
  /// Adds an `scf.while`, or an `scf.for` in its place; returns what stands for its results.
  Values addLoop(Op loop, const std::vector<Type> &results);

  // Calls.cpp
  void raiseBody(Id function);
  Helper raiseHelper(const Instruction &call, const Raiser &caller, std::map<Id, Handle> handles);
  const Helper &helperFor(const Instruction &call);
  Values raiseCall(const Instruction &call);

  // Memory.cpp
  /// One leaf of a variable, and what holds it: a value, or a memref of its own shape or of words.
  struct Cell {
    Leaf leaf;
    Value *holder;
    bool isWords;
    Effect reading;
  };
  struct Access {
    Id variable;
    size_t firstLeaf;
    std::vector<Cell> cells;
    Values positions;
  };
  Values allocate(Id type, const std::string &name, const Values *contents);
  void declareVariable(const Instruction &variable);
  Value *chooseMemref(const Resource &resource, Value *element);
  Access accessTo(Id pointer);
  Value *read(const Cell &cell, Values positions);
  void write(const Cell &cell, Values positions, Value *value);
  Values load(Id pointer);
  void store(Id pointer, const Values &values);
  Value *arrayLength(const Instruction &query);
  Value *builtIn(uint32_t which);
  Value *loadElement(Value *memref, Values indices, const Type &type, Effect effect);
  void storeElement(Value *value, Value *memref, Values indices);
  Value *atomic(const std::string &kind, Value *value, Value *memref, Values indices);
  Value *update(Value *memref, Values indices, const std::function<Value *(Value *)> &change);
  Values raiseAtomic(const Instruction &instruction);

  // Words.cpp
  struct Address {
    Value *word;
    /// How far up in the word it starts, in bits.
    Value *shift;
  };
  Address addressOf(const Leaf &leaf, const Values &positions);
  Value *readWords(const Cell &cell, Values positions);
  void writeWords(const Cell &cell, Values positions, Value *value);

  // Arithmetic.cpp and Functions.cpp
  Value *floats(const std::string &name, const Values &operands) {
    return build_.apply(name, operands, flags_);
  }
  Value *pixelMaths(const std::string &name, const Values &operands, const Type &result);
  Value *steered(const std::string &name, Values operands, size_t first, size_t end);
  Value *dot(Value *a, Value *b);
  Value *length(Value *vector);
  Value *scale(Value *vector, Value *factor);
  Value *multiplyMatrices(Value *a, Value *b, const Type &result);
  Value *signedModulo(Value *a, Value *b);
  Value *foldLanes(const std::string &name, Value *vector);
  std::optional<Values> raiseArithmetic(const Instruction &instruction);
  std::optional<Values> raiseAlgebra(const Instruction &instruction, const Values &in);
  std::optional<Values> raiseBits(const Instruction &instruction, const Values &in);
  void raisePrint(const Instruction &print);
  Values raiseExtended(const Instruction &instruction);
  Value *raiseGeometry(uint32_t function, const Values &in);
  Value *raiseCommon(uint32_t function, const Values &in, const Type &result);
  Values splitFloat(bool asExponent, Value *x);
  Value *loadExponent(Value *x, Value *exponent);
  Value *findBit(Value *bits, bool highest);

  // Images.cpp
  Handle handleOf(Id id, unsigned depth = 0);
  Resource &resourceOf(Id variable);
  Value *viewOf(const Handle &handle, std::optional<std::string> settings);
  Values texelIndices(const Resource &image, Value *coordinate, Value *sample);
  Value *fitTexel(Value *texel, const Type &type, bool isSigned);
  Value *raiseLookup(const Instruction &instruction);
  Value *raiseFetch(const Instruction &instruction);
  void raiseImageWrite(const Instruction &instruction);
  Value *raiseSizeQuery(const Instruction &instruction);
  std::optional<Values> raiseImage(const Instruction &instruction);

  // Subgroups.cpp
  Value *lanesBelow(Value *count);
  Value *shuffle(std::string_view mode, Value *value, Value *lane);
  Value *raiseReduction(const Instruction &instruction);
  Value *raiseBallotQuery(const Instruction &instruction);
  void raiseBarrier(const Instruction &barrier);
  std::optional<Values> raiseCollective(const Instruction &instruction);

  Raising &raising_;
  const Module &module_;
  const Types &types_;
  const Survey &survey_;
  Routine &routine_;
  Builder build_;
  /// One for each block that is open, with what that block has set.
  std::vector<Frame> frames_ = std::vector<Frame>(1);
  std::vector<uint32_t> scopes_;
  std::map<Id, Values> constants_;
  std::map<Id, Handle> handles_;
  /// The `fastmath` of the instruction being raised.
  std::string_view flags_;
  /// A memory barrier over resources that no `barrier()` has followed yet.
  std::optional<Place> loneFence_;
};

} // namespace texel::importer
