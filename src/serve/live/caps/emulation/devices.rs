//! The devices that can be emulated: a typical one of each kind, held upright.

use crate::browser::live::Device;

pub const DEVICES: [Device; 6] = [
    Device {
        name: "iphone",
        width: 393,
        height: 852,
        pixel_ratio: 3.0,
        agent: Some(
            "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 \
             (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1",
        ),
    },
    Device {
        name: "android",
        width: 412,
        height: 915,
        pixel_ratio: 2.625,
        agent: Some(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
             Chrome/{version} Mobile Safari/537.36",
        ),
    },
    Device {
        name: "ipad",
        width: 820,
        height: 1180,
        pixel_ratio: 2.0,
        agent: Some(
            "Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) AppleWebKit/605.1.15 \
             (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1",
        ),
    },
    Device {
        name: "android-tablet",
        width: 800,
        height: 1280,
        pixel_ratio: 2.0,
        agent: Some(
            "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
             Chrome/{version} Safari/537.36",
        ),
    },
    Device {
        name: "laptop",
        width: 1440,
        height: 900,
        pixel_ratio: 2.0,
        agent: None,
    },
    Device {
        name: "desktop",
        width: 1920,
        height: 1080,
        pixel_ratio: 1.0,
        agent: None,
    },
];
