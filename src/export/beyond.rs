//! What a spec can say and an export cannot do. Each reason follows the word "It".

use crate::spec::{Format, Layer, Step, Take, Tool};

/// In how a tool reads its answer.
pub fn reading(tool: &Tool) -> Option<&'static str> {
    let result = &tool.result;
    let reasons = [
        (result.format == Format::Csv, "reads CSV"),
        (result.format == Format::File, "saves a file"),
    ];
    first(reasons)
}

/// In how a tool makes its request.
pub fn asking(tool: &Tool) -> Option<&'static str> {
    let mut takes = tool.tokens.values().map(|token| &token.take);
    let is_wrapped = |at: &String| {
        let mut layers = at.split('/').filter_map(Layer::named);
        layers.any(|layer| !matches!(layer, Layer::Json | Layer::Form))
    };
    let reasons = [
        (
            takes.any(|take| matches!(take, Take::Field(_) | Take::Header(_))),
            "takes a token from a header or a form's control",
        ),
        (
            !tool.request.encoded.is_empty() || tool.slots().keys().any(is_wrapped),
            "sends its values inside an encoding such as base64",
        ),
        (
            !tool.request.postbacks.is_empty(),
            "turns its pages by posting a form back",
        ),
        (
            tool.result.fields.values().any(|f| !f.decode.is_empty()),
            "decodes a field of its answer",
        ),
    ];
    first(reasons)
}

/// An export makes no look-up. It takes the labels that the capture saw, and refuses others.
pub fn is_replaced_by_labels(step: &Step, tool: &Tool) -> bool {
    let param = step
        .look_up
        .as_ref()
        .and_then(|how| tool.params.get(&how.argument));
    param.is_some_and(|param| !param.wire.is_empty())
}

fn first(reasons: impl IntoIterator<Item = (bool, &'static str)>) -> Option<&'static str> {
    let mut reasons = reasons.into_iter();
    reasons.find_map(|(applies, reason)| applies.then_some(reason))
}
