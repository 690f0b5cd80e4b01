# What other projects see of Texel: fetched, installed, or as a Debian package.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(TexelAddKernel)
add_subdirectory(packaging)

if(NOT PROJECT_IS_TOP_LEVEL)
  # A project that fetches Texel builds only the parts that it uses, and installs none.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
  return()
endif()

set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Texel")
install(TARGETS texel_library texelc texel_host EXPORT TexelTargets)
install(EXPORT TexelTargets NAMESPACE Texel:: DESTINATION "${config_folder}")
# What was written for a release builds with every later one: see tests/compatibility.
write_basic_package_version_file(TexelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/TexelConfig.cmake cmake/TexelAddKernel.cmake "${PROJECT_BINARY_DIR}/TexelConfigVersion.cmake"
        DESTINATION "${config_folder}")

set(headers "${CMAKE_INSTALL_INCLUDEDIR}/texel")
install(DIRECTORY compiler/core DESTINATION "${headers}/compiler" FILES_MATCHING PATTERN *.h)
install(FILES compiler/driver/Compiler.h DESTINATION "${headers}/compiler/driver")
install(FILES compiler/header/Header.h DESTINATION "${headers}/compiler/header")
install(FILES compiler/target/Targets.h DESTINATION "${headers}/compiler/target")
install(DIRECTORY assets/export/texel/ DESTINATION "${headers}")

set(data "${CMAKE_INSTALL_DATADIR}")
install(DIRECTORY docs DESTINATION "${data}/doc/texel")
install(FILES README.md packaging/NOTICES DESTINATION "${data}/doc/texel")
install(FILES LICENSE DESTINATION "${data}/doc/texel" RENAME copyright)
install(DIRECTORY assets/examples DESTINATION "${data}/texel")

if(TARGET TexelPlugin)
  install(TARGETS TexelPlugin LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

if(TARGET texel)
  install(TARGETS texel EXPORT TexelTargets)
  install(TARGETS texel-studio)
  install(FILES packaging/texel.desktop DESTINATION "${data}/applications")
  install(FILES packaging/texel.svg DESTINATION "${data}/icons/hicolor/scalable/apps")
  install(FILES packaging/texel.xml DESTINATION "${data}/mime/packages")

  # The program writes these from its own table of commands, so they cannot fall behind it.
  function(texel_install_help folder name)
    set(file "${PROJECT_BINARY_DIR}/help/${name}")
    install(CODE "
      file(MAKE_DIRECTORY [[${PROJECT_BINARY_DIR}/help]])
      execute_process(COMMAND [[$<TARGET_FILE:texel>]] help ${ARGN} OUTPUT_FILE [[${file}]]
                      COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES "${file}" DESTINATION "${folder}")
  endfunction()
  texel_install_help("${CMAKE_INSTALL_MANDIR}/man1" texel.1 "--man")
  texel_install_help("${data}/bash-completion/completions" texel "--completion bash")
  texel_install_help("${data}/zsh/vendor-completions" _texel "--completion zsh")
  texel_install_help("${data}/fish/vendor_completions.d" texel.fish "--completion fish")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME texel)
set(CPACK_PACKAGE_CONTACT "The Texel project")
set(CPACK_PACKAGE_DESCRIPTION "Texel compiles compute kernels written in MLIR to SPIR-V, GLSL, HLSL and MSL, runs
them on Vulkan, and shows their code and their pictures in a live studio.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
# Listed here, since dpkg-shlibdeps would miss what the program opens at run time, and would demand all of
# the shared MLIR for the plugin, which only mlir-opt loads.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libstdc++6 (>= 12), libgcc-s1")
if(TARGET texel)
  file(REAL_PATH "${TEXEL_LIB_OpenEXR}" exr)
  string(REGEX REPLACE ".*OpenEXR-([0-9]+)_([0-9]+)\\.so\\.([0-9]+).*" "libopenexr-\\1-\\2-\\3" exr "${exr}")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libvulkan1, mesa-vulkan-drivers | vulkan-icd, libglfw3, zlib1g, ${exr}"
                ", libxcb1, libfontconfig1")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan-dev, mlir-22-tools")
include(CPack)
