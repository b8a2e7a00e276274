// SPDX-License-Identifier: 0BSD
// Copyright 2026 The Undercroft project. Unlike the add-on, this file is under the Zero-Clause BSD
// license: use it, change it and ship it in any game, with or without this notice.
using UnityEngine;

namespace Undercroft
{
    /// <summary>Says what an object of a level is. Find these with GetComponentsInChildren.</summary>
    [DisallowMultipleComponent]
    public class UndercroftMarker : MonoBehaviour
    {
        [Tooltip("level, room, corridor, trigger, spawn, goal, door, key, marker and so on")]
        public string kind;

        [Tooltip("The room that it is, or lies in")]
        public string room;

        [Tooltip("All of its extras and custom properties, as JSON")]
        [TextArea]
        public string json;

        /// <summary>Its extras, in a serializable class of yours whose fields have their names.</summary>
        public T Extras<T>()
        {
            return JsonUtility.FromJson<T>(json);
        }
    }
}
