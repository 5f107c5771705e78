#pragma once

#include <string_view>

// The files in render/assets, which the build puts into the program.
namespace fabmark::assets {

extern const std::string_view kFigureCss;
extern const std::string_view kPageCss;
extern const std::string_view kPageJs;

}  // namespace fabmark::assets
