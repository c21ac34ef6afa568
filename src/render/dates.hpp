#pragma once

#include <string>

#include "dmarc/time.hpp"

// Dates for readers who are not programs.
namespace dmarc::render {

std::string short_date(Day day);                 // 5 Nov
std::string long_date(Day day);                  // 5 November 2026
std::string long_time(Time time);                // 5 November 2026, 06:00 UTC
std::string period_title(const Period& period);  // November 2026

}  // namespace dmarc::render
