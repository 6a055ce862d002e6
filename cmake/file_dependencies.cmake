# What ensc::files links. The installed package runs this too, for its component `files`.
enable_language(C) # FindHDF5 needs it
set(HDF5_PREFER_PARALLEL ON) # either kind serves, and a cluster's modules usually offer this one
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
ensc_import(deflate libdeflate.h deflate)
ensc_require_header_version(deflate LIBDEFLATE_VERSION 1.0 libdeflate.h)
ensc_import(zstd zstd.h zstd)
ensc_import(blosc blosc.h blosc)
ensc_import(lzf lzf.h lzf liblzf) # unchanged since 3.6, in 2011
