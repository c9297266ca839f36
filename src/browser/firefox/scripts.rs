//! Running scripts: DevTools' worlds, objects and nodes as BiDi's sandboxes and references.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::bridge::{Bridge, text};
use crate::browser::{Error, lock};
use crate::text::loose_json;

/// DevTools names worlds and nodes by number, which is their place here.
#[derive(Default)]
pub struct Names {
    handles: IndexSet<Handle>,
    /// Each world's script. Preloading runs it in a function, so it is run again to declare names.
    sources: HashMap<String, String>,
}

/// A world of a frame, or a node as that world sees it. As JSON, it is an object's id.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Handle {
    context: String,
    /// `None` among the page's own scripts.
    sandbox: Option<String>,
    node: Option<String>,
}

impl Names {
    pub fn of_node(&mut self, context: &str, node: &str) -> usize {
        let node = Some(node.to_owned());
        self.handles
            .insert_full(Handle {
                node,
                ..Handle::page(context)
            })
            .0
    }
}

impl Bridge {
    /// Calls a function of the bridge's own in a frame, with an array of arguments.
    pub async fn call(&self, frame: &str, function: &str, values: Value) -> Result<Value, Error> {
        let mut outcome = self
            .by_value(&Handle::own(frame), function, &values, Vec::new())
            .await?;
        Ok(outcome["result"]["value"].take())
    }

    /// The innermost frame that has the focus.
    pub async fn focused_frame(&self, tab: &str) -> Result<String, Error> {
        let (mut frame, function) = (tab.to_owned(), include_str!("../scripts/firefox/focus.js"));
        loop {
            let found = self.run(&Handle::own(&frame), function, Vec::new()).await?;
            match found["result"]["value"]["context"].as_str() {
                Some(inner) => frame = inner.to_owned(),
                None => return Ok(frame),
            }
        }
    }

    pub async fn preload(&self, asked: &Value) -> Result<Value, Error> {
        let source = text(&asked["source"]);
        let mut script = json!({"functionDeclaration": format!("() => {{\n{source}\n}}")});
        if let Some(world) = asked["worldName"].as_str() {
            script["sandbox"] = json!(world);
            let sources = &mut lock(&self.state).names.sources;
            sources.insert(world.to_owned(), format!("{source}\nvar {FILLED};"));
        }
        self.set_once("script.addPreloadScript", script).await
    }

    pub async fn world(&self, asked: &Value) -> Result<Value, Error> {
        let name = text(&asked["worldName"]);
        let world = Handle {
            sandbox: Some(name.to_owned()),
            ..Handle::page(text(&asked["frameId"]))
        };
        let source = lock(&self.state).names.sources.get(name).cloned();
        if let Some(source) = source {
            let is_filled = self
                .script(&world, &format!("'{FILLED}' in globalThis"))
                .await?;
            if is_filled["result"]["value"] != true {
                self.script(&world, &source).await?;
            }
        }
        let (number, _) = lock(&self.state).names.handles.insert_full(world);
        Ok(json!({"executionContextId": number}))
    }

    pub async fn evaluate(&self, tab: &str, asked: &Value) -> Result<Value, Error> {
        let world = match asked.get("contextId") {
            Some(number) => self.numbered(number)?,
            None => Handle::page(tab),
        };
        let expression = text(&asked["expression"]);
        if asked["returnByValue"] == true {
            let function = format!("() => ({expression}\n)");
            return self
                .by_value(&world, &function, &json!([]), Vec::new())
                .await;
        }
        Ok(by_reference(
            &world,
            &self.script(&world, expression).await?,
        ))
    }

    pub async fn call_function(&self, asked: &Value) -> Result<Value, Error> {
        let world = match asked.get("executionContextId") {
            Some(number) => self.numbered(number)?,
            None => object(asked)?,
        };
        let function = text(&asked["functionDeclaration"]);
        let arguments = asked["arguments"].as_array().into_iter().flatten();
        let (nodes, values): (Vec<_>, Vec<_>) =
            arguments.partition(|one| one.get("objectId").is_some());
        let values: Value = values.iter().map(|one| one["value"].clone()).collect();
        let nodes = nodes.into_iter().map(|one| Ok(object(one)?.reference()));
        let nodes = nodes.collect::<Result<_, Error>>()?;
        if asked["returnByValue"] == true {
            return self.by_value(&world, function, &values, nodes).await;
        }
        let function = format!("(json) => ({function}\n)(...JSON.parse(json))");
        let outcome = self.run(&world, &function, vec![as_text(&values)]).await?;
        Ok(by_reference(&world, &outcome))
    }

    pub async fn describe(&self, asked: &Value) -> Result<Value, Error> {
        let handle = object(asked)?;
        let inner = self.run(
            &handle,
            "(node) => node.contentWindow",
            vec![handle.reference()],
        );
        let frame = &inner.await?["result"]["value"]["context"];
        let node = handle.node.as_deref().unwrap_or_default();
        let number = lock(&self.state).names.of_node(&handle.context, node);
        Ok(json!({"node": {"backendNodeId": number, "frameId": frame}}))
    }

    pub fn resolve(&self, asked: &Value) -> Result<Value, Error> {
        let node = self.numbered(&asked["backendNodeId"])?;
        Ok(json!({"object": {"objectId": json!(node).to_string()}}))
    }

    pub async fn set_files(&self, asked: &Value) -> Result<Value, Error> {
        let input = self.numbered(&asked["backendNodeId"])?;
        let files = json!({"context": input.context, "element": input.reference(), "files": asked["files"]});
        self.ask("input.setFiles", files).await
    }

    async fn by_value(
        &self,
        world: &Handle,
        function: &str,
        values: &Value,
        mut nodes: Vec<Value>,
    ) -> Result<Value, Error> {
        let function = format!(
            "({})({function}\n)",
            include_str!("../scripts/firefox/json.js")
        );
        nodes.insert(0, as_text(values));
        let outcome = self.run(world, &function, nodes).await?;
        let told = || loose_json::parse(text(&outcome["result"]["value"]).as_bytes());
        let unread = || Error::Command("the page's answer is not JSON".to_owned());
        let told: Value = thrown(&outcome).or_else(told).ok_or_else(unread)?;
        told["result"]
            .is_object()
            .then_some(told)
            .ok_or_else(unread)
    }

    async fn run(
        &self,
        world: &Handle,
        function: &str,
        arguments: Vec<Value>,
    ) -> Result<Value, Error> {
        let mut call = world.params();
        (call["functionDeclaration"], call["arguments"]) = (json!(function), arguments.into());
        self.ask("script.callFunction", call).await
    }

    async fn script(&self, world: &Handle, source: &str) -> Result<Value, Error> {
        let mut script = world.params();
        script["expression"] = json!(source);
        self.ask("script.evaluate", script).await
    }

    fn numbered(&self, number: &Value) -> Result<Handle, Error> {
        let handles = &lock(&self.state).names.handles;
        let handle = number
            .as_u64()
            .and_then(|at| handles.get_index(at as usize));
        handle.cloned().ok_or_else(gone)
    }
}

impl Handle {
    fn page(context: &str) -> Self {
        let context = context.to_owned();
        Self {
            context,
            ..Self::default()
        }
    }

    fn own(context: &str) -> Self {
        let sandbox = Some("wma-bridge".to_owned());
        Self {
            sandbox,
            ..Self::page(context)
        }
    }

    fn reference(&self) -> Value {
        json!({"sharedId": self.node})
    }

    fn params(&self) -> Value {
        let mut target = json!({"context": self.context});
        if let Some(sandbox) = &self.sandbox {
            target["sandbox"] = json!(sandbox);
        }
        let shallow = json!({"maxDomDepth": 0, "maxObjectDepth": 0});
        json!({"target": target, "awaitPromise": true, "serializationOptions": shallow})
    }
}

fn by_reference(world: &Handle, outcome: &Value) -> Value {
    let node = outcome["result"]["sharedId"].as_str().map(str::to_owned);
    let id = json!(Handle {
        node,
        ..world.clone()
    })
    .to_string();
    thrown(outcome).unwrap_or_else(|| json!({"result": {"objectId": id}}))
}

fn thrown(outcome: &Value) -> Option<Value> {
    let said = &outcome.get("exceptionDetails")?["text"];
    Some(json!({"result": {"description": said}, "exceptionDetails": {}}))
}

fn object(holder: &Value) -> Result<Handle, Error> {
    serde_json::from_str(text(&holder["objectId"])).map_err(|_| gone())
}

fn as_text(values: &Value) -> Value {
    json!({"type": "string", "value": values.to_string()})
}

fn gone() -> Error {
    Error::Command("the element is gone".to_owned())
}

/// A name that is declared in a world once it has its scripts.
const FILLED: &str = "wmaFilled";
