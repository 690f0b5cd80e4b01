#include "compiler/core/support/Files.h"
#include "compiler/driver/Compiler.h"
#include "compiler/target/Targets.h"

#include <cstdio>

int main(int, char **argv) {
  try {
    texel::CompileRequest request;
    request.source = {argv[1], texel::readFile(argv[1])};
    request.target = texel::targetNamed("android-2022");
    texel::Program program = texel::compile(request);
    std::printf("%s %08x\n", program.signature.name.c_str(), program.kernels[0].shader.spirv[0]);
  } catch (const texel::Error &error) {
    std::fputs(texel::render(error.diagnostics()[0]).c_str(), stderr);
    return 2;
  }
}
