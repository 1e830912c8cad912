"""What a device's name says about its platform."""

import re

from ingest.crash import Platform

# iPhone16,2     iPad Pro     Watch7,5     MacBookPro18,3     Apple TV 4K
_APPLE = re.compile(
    r"apple|iphone|ipad|ipod|i?mac(?:book|mini|\b|\d)|watch\d|realitydevice|vision pro",
    re.IGNORECASE,
)
# Pixel 9     SM-S928B     samsung a14m     sdk_gphone64_arm64
_ANDROID = re.compile(
    r"(?:android|google|pixel|nexus|sdk_gphone|samsung|galaxy|sm(?=-)|xiaomi|redmi|poco|oneplus"
    r"|oppo|vivo|realme|huawei|honor|motorola|moto|sony|xperia|nokia|asus|lenovo|lge?|zte|tecno"
    r"|infinix|nothing|fairphone)(?![a-z])",
    re.IGNORECASE,
)


def platform_of_device(name: str) -> Platform | None:
    """Return None for a name that does not show it."""
    if _APPLE.match(name):
        return Platform.APPLE
    return Platform.ANDROID if _ANDROID.match(name) else None
