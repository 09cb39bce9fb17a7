#include <gridstride/context.hpp>

namespace gridstride::detail {

template std::unique_ptr<ContextState> make_state(const GRIDSTRIDE_SPACE&);
template void fetch_bytes(const GRIDSTRIDE_SPACE&, void*, const void*, std::size_t);

}  // namespace gridstride::detail
