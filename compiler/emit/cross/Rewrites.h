// Instructions that SPIRV-Cross writes wrongly, or that a language lacks, as others of the same meaning.
// Each writer picks those that it needs.
#pragma once

#include "compiler/emit/cross/Editor.h"

namespace texel {

/// `!=` is true for NaN and `==` is false, so OpFOrdNotEqual becomes `a < b || a > b`, and OpFUnordEqual its
/// negation.
void spellOutNanTests(Editor &module);

/// Under the Vulkan memory model each access says that it is coherent or volatile; the languages say that of
/// the variable. The operands that only restate an image's format go too.
void moveAccessesToVariables(Editor &module);

/// An atomic minimum or maximum takes its sign from the memory's type. Where the instruction has the other
/// sign, it becomes a loop of compare and exchange.
void loopOnAtomicsOfOtherSign(Editor &module);

/// A gather with four offsets becomes four gathers.
void splitGatherOffsets(Editor &module);

/// A gather's offset moves into its coordinate, unless it is a constant from -8 to 7.
void shiftFarGathers(Editor &module);

/// Refuses a sample whose offset is not from -8 to 7.
void refuseFarSamples(Editor &module);

/// Names the struct that OpUMulExtended gives, and its members.
void nameWideProducts(Editor &module);

/// OpUMulExtended, from products of 16-bit halves.
void expandWideProducts(Editor &module);

/// asinh, acosh and atanh, by the formulas that Vulkan defines their precision with.
void expandInverseHyperbolics(Editor &module);

/// NMin, NMax and NClamp become helpers that test for NaN, and select as `selectByLanes` would if so told.
void spellOutNumberExtrema(Editor &module, bool byLanes);

/// A selection with a vector of conditions becomes a helper that selects each lane.
void selectByLanes(Editor &module);

/// OpBitFieldSExtract works on signed types, with casts around it.
void castSignedFields(Editor &module);

/// Throws the Error that says why a language cannot use an image as the kernel does, and what to do.
[[noreturn]] void refuseImage(const Editor &module, Id image, std::string_view cause);

} // namespace texel
