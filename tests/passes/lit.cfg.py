# flake8: noqa: F821 (lit defines `config` and `lit_config`)
import os

import lit.formats

build, tools = lit_config.params["build"], lit_config.params["tools"]
plugin = f'"{build}/lib/TexelPlugin.so"'
runtime = os.environ.get("TEXEL_ASAN_RUNTIME")
opt = f"env LD_PRELOAD={runtime} mlir-opt" if runtime else "mlir-opt"

config.name = "Texel"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "tests", "passes")
config.environment["PATH"] = os.pathsep.join([tools, os.environ["PATH"]])
config.environment["TEXEL_VALIDATE"] = "1"
config.substitutions += [
    ("%opt", f"{opt} --load-dialect-plugin={plugin} --load-pass-plugin={plugin} --mlir-print-local-scope"),
    ("%texel", f'"{build}/texel"'),
    # The passes that bring a source to the small core that the others expect.
    ("%core", "texel-describe,texel-inline,texel-lower-loops,texel-fold-views,texel-pin-index,texel-simplify"),
]
