cmake_minimum_required(VERSION 3.16.3...3.28)

project(DentoCeph)

# The three addresses are those of the public repository, and are set when the extension is published.
set(EXTENSION_HOMEPAGE "")
set(EXTENSION_ICONURL "")
set(EXTENSION_SCREENSHOTURLS "")
set(EXTENSION_CONTRIBUTORS "DentoCeph contributors")
set(EXTENSION_DESCRIPTION "Finds dental landmarks on intraoral scans and cephalometric ones in CT and CBCT, for review and export as CSV.")
set(EXTENSION_DEPENDS "PyTorch")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

# Listed from here, because Slicer silently leaves paths that start with ../ out of the package.
file(GLOB_RECURSE shared_scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS dentoceph/*.py)
file(GLOB_RECURSE shared_resources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  dentoceph/* Resources/Icons/* Resources/UI/*)
list(FILTER shared_resources EXCLUDE REGEX "\\.pyc?$")
slicerMacroBuildScriptedModule(NAME DentoCephShared SCRIPTS ${shared_scripts} RESOURCES ${shared_resources})

add_subdirectory(DentalLandmarks)
add_subdirectory(CephLandmarks)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
