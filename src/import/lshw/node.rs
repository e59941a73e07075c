//! The tree that `lshw -json` prints.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::words::fold;

/// One device. Only `class` is always there.
#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "a device from `lshw -json`")]
pub struct Node {
    pub id: String,
    pub class: String,
    pub description: String,
    pub businfo: String,
    pub slot: String,
    pub disabled: bool,
    pub children: Vec<Node>,
    pub size: Option<f64>,
    pub capacity: Option<f64>,
    product: String,
    vendor: String,
    serial: String,
    /// A text, or an array of them.
    logicalname: Value,
    configuration: BTreeMap<String, Value>,
    capabilities: BTreeMap<String, Value>,
}

/// A device, and those that it hangs from, the nearest last.
pub struct Device<'a> {
    pub node: &'a Node,
    pub above: Vec<&'a Node>,
}

impl Node {
    /// This device and all below it.
    pub fn devices(&self) -> Vec<Device<'_>> {
        let (mut found, mut waiting) = (Vec::new(), vec![Device { node: self, above: Vec::new() }]);
        while let Some(device) = waiting.pop() {
            let above = || [device.above.as_slice(), &[device.node]].concat();
            waiting.extend(device.node.children.iter().rev().map(|node| Device { node, above: above() }));
            found.push(device);
        }
        found
    }

    pub fn product(&self) -> String {
        name(&self.product)
    }

    /// The maker's short name: `Intel`, whether lshw says `Intel Corp.` or `Intel Corporation`.
    pub fn vendor(&self) -> String {
        let vendor = name(&self.vendor).replace(" and subsidiaries", "");
        let short = vendor.rsplit_once('[').and_then(|(_, rest)| rest.strip_suffix(']')).unwrap_or(&vendor);
        let is_legal_form = |word: &&str| {
            let forms = ["inc", "corp", "corporation", "co", "ltd", "limited", "llc", "gmbh", "ag"];
            forms.contains(&word.trim_end_matches('.').to_lowercase().as_str())
        };
        short.split([' ', ',']).filter(|word| !word.is_empty() && !is_legal_form(word)).collect::<Vec<_>>().join(" ")
    }

    /// The serial number or MAC address, unless it is a placeholder.
    pub fn serial(&self) -> Option<&str> {
        Some(self.serial.trim()).filter(|serial| is_serial(serial))
    }

    /// One of its `configuration` values, or empty.
    pub fn setting(&self, name: &str) -> String {
        let value = self.configuration.get(name);
        value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).unwrap_or_default()
    }

    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.contains_key(capability)
    }

    /// The names that the kernel gave it.
    pub fn logical_names(&self) -> impl Iterator<Item = &str> {
        self.logicalname.as_array().into_iter().flatten().chain([&self.logicalname]).filter_map(Value::as_str)
    }

    /// Such as `pci`, `usb` or `scsi`, or empty.
    pub fn bus(&self) -> &str {
        self.businfo.split_once('@').map_or("", |(bus, _)| bus)
    }

    /// Whether its name says that it is emulated, as a management controller's drives are.
    pub fn is_virtual(&self) -> bool {
        self.product.to_lowercase().contains("virtual")
    }
}

/// A name without the ids that `lshw -numeric` appends or the SKU that DMI does. Empty for a placeholder.
fn name(text: &str) -> String {
    let mut text = text.trim();
    let is_id = |id: &str| {
        id.split(':').all(|half| (1..=4).contains(&half.len()) && half.chars().all(|c| c.is_ascii_hexdigit()))
    };
    if let Some((rest, id)) = text.strip_suffix(']').and_then(|text| text.rsplit_once('['))
        && is_id(id)
    {
        text = rest.trim_end();
    }
    if let Some((rest, sku)) = text.strip_suffix(')').and_then(|text| text.rsplit_once('('))
        && (sku.starts_with("SKU") || is_placeholder(sku))
    {
        text = rest;
    }
    if is_placeholder(text) { String::new() } else { text.split_whitespace().collect::<Vec<_>>().join(" ") }
}

/// Whether firmware, or whoever shared the file, left a stock phrase where a fact belongs.
fn is_placeholder(text: &str) -> bool {
    let text = fold(text).replace(|c: char| !c.is_alphanumeric(), "");
    let phrases = [
        "tobefilled",
        "defaultstring",
        "notspecified",
        "notapplicable",
        "notavailable",
        "notprovided",
        "redacted",
        "removed",
        "serialnum",
        "systemproductname",
        "systemmanufacturer",
    ];
    ["", "none", "na", "unknown", "empty", "oem", "invalid", "serial"].contains(&text.as_str())
        || phrases.iter().any(|phrase| text.contains(phrase))
}

/// Whether a text can tell one device from another.
pub fn is_serial(text: &str) -> bool {
    let plain: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
    let counts_up = "0123456789ABCDEF".contains(&plain.to_uppercase()) || plain == "1234567890";
    // Boards that were never given a UUID report this one.
    let stock_uuid = plain == "03000200040005000006000700080009" || plain == "00020003000400050006000700080009";
    let monotonous = plain.chars().all(|c| plain.starts_with(c));
    plain.len() >= 4 && !is_placeholder(text) && !counts_up && !stock_uuid && !monotonous
}
