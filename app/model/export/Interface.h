// All that a host needs to run a program, as JSON. docs/integration.md describes the fields.
#pragma once

#include "app/model/json/JsonWriter.h"
#include "compiler/core/choices/Choices.h"
#include "compiler/core/program/Program.h"

namespace texel {

std::string interfaceJson(const Program &program, const Target &target, const Choices &choices);

/// A kernel's notes, as the field `notes` of the object being written.
void writeNotes(JsonWriter &json, const std::vector<Note> &notes);

} // namespace texel
