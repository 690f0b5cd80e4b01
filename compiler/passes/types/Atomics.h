// What `memref.atomic_rmw` and `memref.generic_atomic_rmw` have in common.
#pragma once

#include "compiler/frontend/Calls.h"
#include "compiler/passes/types/Formula.h"

namespace texel {

/// The indices of a memref's load, store or atomic.
inline ValueRange indicesOf(Operation *access) {
  return access->getOperands().drop_front(isa<memref::StoreOp, memref::AtomicRMWOp>(access) ? 2 : 1);
}

/// The value that an atomic writes over `old`. A generic one gives up its body for this.
inline Term updatedBy(Operation *atomic, Term old) {
  Formula &emit = old.formula();
  if (auto simple = dyn_cast<memref::AtomicRMWOp>(atomic))
    return combine(simple.getKind(), old, emit(simple.getValue()));
  return emit.absorb(atomic->getRegion(0).front(), old)[0];
}

/// The instruction for a kind of atomic, if SPIR-V has one.
inline std::optional<spv::Op> atomicOpcode(arith::AtomicRMWKind kind) {
  using enum arith::AtomicRMWKind;
  constexpr std::pair<arith::AtomicRMWKind, spv::Op> kOpcodes[] = {
      {addi, spv::Op::OpAtomicIAdd}, {andi, spv::Op::OpAtomicAnd},        {ori, spv::Op::OpAtomicOr},
      {xori, spv::Op::OpAtomicXor},  {assign, spv::Op::OpAtomicExchange}, {maxs, spv::Op::OpAtomicSMax},
      {maxu, spv::Op::OpAtomicUMax}, {mins, spv::Op::OpAtomicSMin},       {minu, spv::Op::OpAtomicUMin}};
  for (auto [known, opcode] : kOpcodes)
    if (known == kind)
      return opcode;
  return std::nullopt;
}

} // namespace texel
