//! A conservative model of the analysis behind FXC's errors X3663 and X4026: a barrier in divergent control flow.
//!
//! FXC is stricter than WGSL in one way. If a uniform value is an operand of a comparison within a divergent loop, FXC
//! treats it as varying from then on. So `for (var i = thread_index; i < k; i++)` is an error if `k` also controls a
//! loop around it that has a barrier. The model inlines every call, and repeats each loop until nothing changes.

use std::collections::{BTreeSet, HashMap};

use naga::{AddressSpace, BinaryOperator, Binding, Block, BuiltIn, Expression, Function, Handle, Module, Statement};

#[derive(Clone, Default)]
struct Value {
    is_varying: bool,
    /// The variables and expressions that it is a copy of, or points to. Those of a shader's inputs start with `@`.
    names: BTreeSet<String>,
}

impl Value {
    fn new(is_varying: bool, name: String) -> Self {
        Self { is_varying, names: [name].into() }
    }
}

/// One inlined call.
struct Call<'a> {
    function: &'a Function,
    /// Distinguishes its variables from those of other calls.
    path: String,
    arguments: Vec<Value>,
    values: HashMap<Handle<Expression>, Value>,
    result: Value,
    has_divergent_return: bool,
}

#[derive(Clone, Default)]
struct Flow {
    is_divergent: bool,
    is_in_divergent_loop: bool,
    /// The name of the innermost loop.
    loop_name: String,
}

struct Analysis<'a> {
    module: &'a Module,
    /// The names of the varying values and of the divergent loops.
    varying_names: BTreeSet<String>,
    /// For each local variable, the names of the values that were stored in it.
    stored_names: HashMap<String, BTreeSet<String>>,
    /// The call paths of the barriers in divergent control flow.
    violations: BTreeSet<String>,
}

/// Returns the call path of each barrier that FXC may reject.
pub(super) fn find_divergent_barriers(module: &Module) -> BTreeSet<String> {
    let analyze_entry_point = |entry: &naga::EntryPoint| {
        let (varying_names, stored_names, violations) = Default::default();
        let mut analysis = Analysis { module, varying_names, stored_names, violations };
        let to_value = |(index, argument): (usize, &naga::FunctionArgument)| {
            let binding = match &module.types[argument.ty].inner {
                // Another test checks that the other members are as uniform as the first.
                naga::TypeInner::Struct { members, .. } => &members[0].binding,
                _ => &argument.binding,
            };
            let is_uniform = matches!(binding, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)));
            Value::new(!is_uniform, format!("@argument {index}"))
        };
        let arguments = entry.function.arguments.iter().enumerate().map(to_value).collect();
        analysis.run_function(&entry.function, entry.name.clone(), arguments, Flow::default());
        analysis.violations
    };
    module.entry_points.iter().flat_map(analyze_entry_point).collect()
}

impl<'a> Analysis<'a> {
    fn is_varying(&self, value: &Value) -> bool {
        value.is_varying || !value.names.is_disjoint(&self.varying_names)
    }

    fn run_function(&mut self, function: &'a Function, path: String, arguments: Vec<Value>, flow: Flow) -> Value {
        let (values, result) = Default::default();
        let mut call = Call { function, path, arguments, values, result, has_divergent_return: false };
        self.run_block(&mut call, &function.body, &flow, flow.is_divergent);
        call.result
    }

    /// `was_divergent` is the state of the flow at the start of `call`.
    fn run_block(&mut self, call: &mut Call<'a>, block: &'a Block, flow: &Flow, was_divergent: bool) {
        for statement in block {
            let flow = Flow { is_divergent: flow.is_divergent || call.has_divergent_return, ..flow.clone() };
            let mut run_branches = |analysis: &mut Self, selector, blocks: Vec<&'a Block>| {
                let is_divergent = flow.is_divergent || analysis.is_varying(&analysis.get_value(call, selector));
                let flow = Flow { is_divergent, ..flow.clone() };
                blocks.into_iter().for_each(|block| analysis.run_block(call, block, &flow, was_divergent));
            };
            match *statement {
                Statement::If { condition, ref accept, ref reject } => {
                    run_branches(self, condition, vec![accept, reject])
                }
                Statement::Switch { selector, ref cases } => {
                    run_branches(self, selector, cases.iter().map(|case| &case.body).collect())
                }
                Statement::Block(ref block) => self.run_block(call, block, &flow, was_divergent),
                Statement::Emit(ref handles) => {
                    for handle in handles.clone() {
                        let value = self.evaluate_expression(call, handle, &flow);
                        call.values.insert(handle, value);
                    }
                }
                Statement::Loop { ref body, ref continuing, break_if } => loop {
                    let (loop_name, fact_count) = (format!("{} {statement:p}", call.path), self.count_facts(call));
                    let is_divergent = flow.is_divergent || self.varying_names.contains(&loop_name);
                    let is_in_divergent_loop = flow.is_in_divergent_loop || is_divergent;
                    let flow = Flow { is_divergent, is_in_divergent_loop, loop_name };
                    [body, continuing].into_iter().for_each(|block| self.run_block(call, block, &flow, was_divergent));
                    if break_if.is_some_and(|condition| self.is_varying(&self.get_value(call, condition))) {
                        self.varying_names.insert(flow.loop_name);
                    }
                    if self.count_facts(call) == fact_count {
                        break;
                    }
                },
                Statement::Break | Statement::Continue if flow.is_divergent => {
                    _ = self.varying_names.insert(flow.loop_name)
                }
                Statement::Return { value } => {
                    call.has_divergent_return |= flow.is_divergent && !was_divergent;
                    let value = value.map(|value| self.get_value(call, value)).unwrap_or_default();
                    call.result.is_varying |= value.is_varying || flow.is_divergent;
                    call.result.names.extend(value.names);
                }
                Statement::Store { pointer, value } => {
                    let (pointer, value) = (self.get_value(call, pointer), self.get_value(call, value));
                    for name in pointer.names.into_iter().filter(|name| !name.starts_with('@')) {
                        if pointer.is_varying || flow.is_divergent || self.is_varying(&value) {
                            self.varying_names.insert(name.clone());
                        }
                        self.stored_names.entry(name).or_default().extend(value.names.clone());
                    }
                }
                Statement::Call { function, ref arguments, result } => {
                    let function = &self.module.functions[function];
                    let path = format!("{} > {} ({statement:p})", call.path, function.name.as_deref().unwrap());
                    let arguments = arguments.iter().map(|&argument| self.get_value(call, argument)).collect();
                    let value = self.run_function(function, path, arguments, flow);
                    call.values.extend(result.map(|result| (result, value)));
                }
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } if flow.is_divergent => {
                    self.violations.insert(call.path.clone());
                }
                _ => {}
            }
        }
    }

    /// Facts are only ever added, so an unchanged count is a fixed point.
    fn count_facts(&self, call: &Call<'_>) -> usize {
        let stored_count: usize = self.stored_names.values().map(BTreeSet::len).sum();
        self.varying_names.len() + stored_count + usize::from(call.has_divergent_return)
    }

    /// Returns the value of an expression that has been emitted, or that needs no emitting.
    fn get_value(&self, call: &Call<'_>, handle: Handle<Expression>) -> Value {
        match call.function.expressions[handle] {
            Expression::FunctionArgument(index) => call.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => Value::new(false, format!("{} variable {local:?}", call.path)),
            Expression::GlobalVariable(global) => {
                let is_read_only = match self.module.global_variables[global].space {
                    AddressSpace::Storage { access } => !access.contains(naga::StorageAccess::STORE),
                    space => matches!(space, AddressSpace::Uniform | AddressSpace::Handle),
                };
                Value::new(!is_read_only, format!("@global {global:?}"))
            }
            Expression::WorkGroupUniformLoadResult { .. } => Value::new(false, format!("{} {handle:?}", call.path)),
            Expression::AtomicResult { .. } => Value { is_varying: true, ..Value::default() },
            _ => call.values.get(&handle).cloned().unwrap_or_default(),
        }
    }

    fn evaluate_expression(&mut self, call: &Call<'_>, handle: Handle<Expression>, flow: &Flow) -> Value {
        use BinaryOperator::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        let operands = match call.function.expressions[handle] {
            Expression::AccessIndex { base, index } => {
                let base = self.get_value(call, base);
                let to_member = |name: String| if name.starts_with('@') { format!("{name}.{index}") } else { name };
                return Value {
                    is_varying: self.is_varying(&base),
                    names: base.names.into_iter().map(to_member).collect(),
                };
            }
            Expression::Access { base, index } => {
                let base = self.get_value(call, base);
                return Value { is_varying: base.is_varying || self.is_varying(&self.get_value(call, index)), ..base };
            }
            Expression::Load { pointer } => {
                let mut value = self.get_value(call, pointer);
                let stored_names = value.names.iter().filter_map(|name| self.stored_names.get(name)).flatten();
                value.names.extend(stored_names.cloned().collect::<Vec<_>>());
                return value;
            }
            Expression::Binary { op: Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual, left, right }
                if flow.is_in_divergent_loop =>
            {
                let names = [left, right].map(|operand| self.get_value(call, operand).names);
                self.varying_names.extend(names.into_iter().flatten());
                vec![left, right]
            }
            Expression::Binary { left, right, .. } => vec![left, right],
            Expression::Compose { ref components, .. } => components.clone(),
            Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
            Expression::Math { arg, arg1, arg2, arg3, .. } => {
                [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect()
            }
            Expression::Splat { value: operand, .. }
            | Expression::Swizzle { vector: operand, .. }
            | Expression::Unary { expr: operand, .. }
            | Expression::Relational { argument: operand, .. }
            | Expression::As { expr: operand, .. } => vec![operand],
            Expression::ArrayLength(_) | Expression::ImageQuery { .. } => Vec::new(),
            _ => return Value { is_varying: true, ..Value::default() },
        };
        let is_varying = operands.into_iter().any(|operand| self.is_varying(&self.get_value(call, operand)));
        Value::new(is_varying, format!("{} {handle:?}", call.path))
    }
}
