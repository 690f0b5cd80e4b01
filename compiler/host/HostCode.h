// What the passes over a whole program ask of its host function.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// The function that texel-select-entry marked. Throws Error if that has not run.
func::FuncOp hostOf(ModuleOp module);

inline const Signature &signatureOfHost(func::FuncOp host) { return stateOf<SignatureAttr>(host).getValue(); }

/// The format that a memref is stored in; nothing for a buffer. Where it has several sources, the first
/// one's.
std::optional<Format> storedFormatOf(Value memref);

/// The error for a host operation that uses what only a kernel can compute.
LogicalResult refuseDeviceValue(Operation *user);

/// Whether an element that is loaded and stored again has the bytes that it had.
bool keepsBytes(Value memref);

} // namespace texel
