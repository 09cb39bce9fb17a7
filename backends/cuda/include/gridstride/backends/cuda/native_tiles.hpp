// The native kernels' tile tables, which planning needs. They are plain C++, so every build can name them.
#pragma once

#include <gridstride/native/gram_tiles.hpp>
#include <gridstride/native/tiles.hpp>
